site_name: fairpath
theme: readthedocs
strict: true
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [scripts/reference.py]
            members_order: __all__
            show_root_toc_entry: false
            show_source: false
            separate_signature: true
            show_signature_annotations: false
            heading_level: 2
nav:
  - index.md
  - Guides:
      - Students: students.md
      - Lists from interests: lists.md
      - Languages: languages.md
      - Put the app online: publishing.md
      - Your college's app: college.md
      - Your own majors: tailoring.md
      - Your name and look: site.md
      - Advising offices: advising.md
      - Questionnaires: questionnaires.md
      - Any recommender: reranking.md
      - Auditors: auditing.md
      - Mending a classifier: mitigating.md
      - Scores and several models: scores.md
      - Proxies: proxies.md
      - scikit-learn: scikit-learn.md
      - Researchers: studies.md
      - Participants: participants.md
      - Analysis: analysis.md
      - Deploying: deploying.md
  - Reference:
      - Python: reference.md
      - The student API: student-api.md
      - Privacy and accessibility: review.md
      - The study file: study-file.md
      - Methods: methods.md
      - Measures: measures.md
      - What a model file reveals: privacy.md
      - The paper's NCF: ncf.md
      - The starter: starter.md
      - Files and limits: files.md
      - Measured figures: figures.md
      - Architecture: architecture.md
