"""Making a model a college's own: its table of majors, and the model made from that."""
