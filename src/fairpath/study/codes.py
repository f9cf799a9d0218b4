"""The answer codes that a study's pages, its export and its analysis all share."""

RANDOMISED_GENDERS = ("female", "male")
CHOICES = {
    "gender": (*RANDOMISED_GENDERS, "non-binary", "undisclosed"),
    "open": ("yes", "no"),
    "accept": ("yes", "no", "unsure"),
    "perceived": ("female", "male", "unsure"),
}
AGREEMENT = (
    "stereotype",
    "disparity_personal",
    "use_again",
    "recommend_to_others",
)  # 1 to 5, as answered
ABOUT_PERSON = ("gender", "age", "standing", "open", *AGREEMENT)
RATINGS_COLUMNS = ("participant", "arm", *ABOUT_PERSON, "rank", "major", "accept", "perceived")
SUBJECT_COLUMNS = ("loves", "curious", "level")
RECOMMENDATIONS = 3
MOST_ARMS = 12
AGREEMENT_POINTS = 5
TICK_SEPARATOR = ";"  # between the ticked codes of checkboxes, in an export

# The columns of participants.csv that are not answers, with their meaning for the codebook.
PARTICIPANT_COLUMNS = {
    "id": "A random id; `participant` in the other files",
    "status": "finished, unfinished, or screened_out",
    "stopped_at": "For the unfinished, the first page that they did not complete",
    "arm": "The assigned arm; empty for those who left before the recommendations",
    "randomised": "yes, or no for those given the fallback arm",
    "attention_failed": "The number of attention checks failed",
    "started": "When consent was given (UTC)",
    "minutes": "From consent to the last answer",
    "protocol_version": "The version of the study that they saw; its wording is in protocols.json",
    "consent_version": "The version of the consent form that they agreed to",
    "model_version": "The model that made their list",
    "presentation": "How the list was shown: list, reasons or explained",
    "changed_browser": "yes if their pages came from more than one browser or visit, or no",
}
# These are in ids.csv, apart from the answers.
ID_COLUMNS = {
    "external_id": "The id in their link, from Prolific or SONA",
    "link_parameters": "What else was kept from their link",
}
RESERVED_COLUMNS = (*PARTICIPANT_COLUMNS, *ID_COLUMNS, "synthetic")  # no question's id
