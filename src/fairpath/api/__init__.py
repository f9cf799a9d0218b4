"""The public Python functions. The command line and the web app call these."""
