"""The report of `fairpath evaluate`."""

from fairpath.evaluation.comparing import Evaluation
from fairpath.evaluation.given_lists import ListAudit
from fairpath.report.document import Document, Section
from fairpath.report.lists import list_sections


def evaluation_document(evaluation: Evaluation) -> Document:
    settings = evaluation.settings
    summary = (
        f"{evaluation.tested:,} of {evaluation.people:,} people tested ({evaluation.split}), each by a model that "
        f"never saw them. Popularity {settings.popularity:g}, seed {settings.seed}."
    )
    sections = list_sections(evaluation.methods)
    if evaluation.notes:
        sections.append(Section("Notes on the data", evaluation.notes, brief=True))
    return Document("Accuracy and fairness of major recommendations", summary, sections, evaluation.synthetic)


def list_audit_document(audit: ListAudit) -> Document:
    lists = audit.lists
    summary = f"The lists of {lists.people - lists.without_list:,} people."
    if not lists.gap:
        summary += " No group column has two groups, so there is no gap to measure."
    if lists.without_list:
        summary += f" Another {lists.without_list:,} have no list, and count as misses."
    return Document("Audit of ranked lists", summary, list_sections({"These lists": lists}), audit.synthetic)
