"""The student app: `files` that are the same for everyone, which `app` serves beside the `api` and
`publishing` writes out. The script in static/app holds a student's answers and fills the pages in.
"""
