"""The recommender: encode interests, project, score majors, rank."""
