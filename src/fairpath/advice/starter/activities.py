"""The starter's 48 activities, eight for each of Holland's six interest themes."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from fairpath.advice.instrument import Instrument, Theme
from fairpath.tables.ratings import Scale
from fairpath.translatable import gettext_noop as _

THEMES = {
    "R": Theme(_("Realistic"), _("building and fixing")),
    "I": Theme(_("Investigative"), _("science and discovery")),
    "A": Theme(_("Artistic"), _("creating and performing")),
    "S": Theme(_("Social"), _("helping and teaching")),
    "E": Theme(_("Enterprising"), _("leading and selling")),
    "C": Theme(_("Conventional"), _("organizing and numbers")),
}
ANSWERS = (_("Dislike"), _("Mildly dislike"), _("Neutral"), _("Mildly enjoy"), _("Enjoy"))
SCALE = Scale(1, len(ANSWERS), ANSWERS)
NAME = "activities"  # of the instrument
ACTIVITIES = {
    "R1": _("Inspect new parts for defects before they ship"),
    "R2": _("Build a brick wall or tile a bathroom"),
    "R3": _("Join a crew that drills for oil at sea"),
    "R4": _("Put circuit boards and other electronics together"),
    "R5": _("Smooth and shape metal on a factory machine"),
    "R6": _("Repair a leaky faucet"),
    "R7": _("Put products together on an assembly line"),
    "R8": _("Put new floors in people's homes"),
    "I1": _("Learn how bones, muscles and organs fit together"),
    "I2": _("Find out why animals act the way they do"),
    "I3": _("Investigate how plants or animals live and grow"),
    "I4": _("Invent a better way to treat an illness"),
    "I5": _("Run experiments on living things"),
    "I6": _("Learn about whales and other sea creatures"),
    "I7": _("Spend your days in a lab with cells and samples"),
    "I8": _("Map the ocean floor"),
    "A1": _("Lead a group of singers in a concert"),
    "A2": _("Guide the actors in a stage show"),
    "A3": _("Create the pictures and look of a magazine"),
    "A4": _("Come up with your own lyrics and melody"),
    "A5": _("Be the author of a novel or a script"),
    "A6": _("Make music on a guitar, piano or other instrument"),
    "A7": _("Be a stunt double in an action movie"),
    "A8": _("Dream up the scenery for a stage show"),
    "S1": _("Help people decide on a career"),
    "S2": _("Volunteer for a charity"),
    "S3": _("Support someone recovering from addiction"),
    "S4": _("Coach someone through a new workout"),
    "S5": _("Talk families through hard times"),
    "S6": _("Look after kids at summer camp"),
    "S7": _("Get young kids started with reading"),
    "S8": _("Help older people with everyday tasks"),
    "E1": _("Talk people into opening their own location of a restaurant chain"),
    "E2": _("Help shoppers in a big store, and make the sale"),
    "E3": _("Be in charge of keeping a hotel running"),
    "E4": _("Have your own hair or grooming business"),
    "E5": _("Lead a team at a big company"),
    "E6": _("Be the boss of a store that sells clothes"),
    "E7": _("Find buyers for homes and close the deal"),
    "E8": _("Be in charge of a store full of toys and games"),
    "C1": _("Figure out everyone's paycheck each month"),
    "C2": _("Count what is on the shelves with a scanner"),
    "C3": _("Make customers' bills on a computer"),
    "C4": _("Keep workers' files accurate and up to date"),
    "C5": _("Crunch numbers and put them in a spreadsheet"),
    "C6": _("Do math on a calculator"),
    "C7": _("Process deposits and withdrawals at a bank"),
    "C8": _("Log the deliveries that come in and go out"),
}
# Models of formats 1 and 2 ask in these words, and so do the forms that were made for them.
FIRST_WORDING = ACTIVITIES | {
    "R1": _("Check newly made parts for faults before they go out"),
    "R2": _("Build a brick wall or tile a surface"),
    "R3": _("Join the crew drilling for oil out at sea"),
    "R6": _("Repair a tap that leaks"),
    "R7": _("Put goods together on a production line"),
    "R8": _("Fit new floors in people's homes"),
    "I8": _("Chart the shape of the sea floor"),
    "A1": _("Lead a group of singers through a concert"),
    "A2": _("Guide actors in putting on a stage show"),
    "A7": _("Do the falls, fights and chases in a film"),
    "S1": _("Advise people who are deciding what work to do"),
    "S2": _("Give your time, unpaid, to a charity"),
    "S5": _("Talk families through their difficulties"),
    "S6": _("Look after kids and their games at summer camp"),
    "S8": _("Assist older people with everyday tasks"),
    "E1": _("Persuade people to open a branch of a restaurant chain"),
    "E2": _("Win over shoppers on the floor of a big store"),
    "E5": _("Head a team inside a big firm"),
    "E6": _("Be the boss of a shop that sells clothes"),
    "E8": _("Be in charge of a shop full of toys and games"),
    "C1": _("Work out everyone's pay each month"),
    "C2": _("Count and log stock with a scanner"),
    "C3": _("Prepare invoices with billing software"),
    "C4": _("Keep staff files accurate and up to date"),
    "C5": _("Work out figures and enter them in tables"),
    "C6": _("Do sums on a calculator"),
}
WORDINGS = {item: {text, FIRST_WORDING[item]} for item, text in ACTIVITIES.items()}
# One from each theme in turn. Stored files and return links ask in this order, often only the first
# 24.
BY_NUMBER = tuple(f"{theme}{number}" for number in range(1, 9) for theme in THEMES)
SHORT_FORM = 24


def are_activities(items: Collection[str]) -> bool:
    """A few short column names could mean anything; a dozen of these are Holland's activities."""
    return len(items) >= 12 and all(item in ACTIVITIES for item in items)


def recognised(instrument: Instrument, wording: Mapping[str, str] = ACTIVITIES) -> Instrument:
    """A new instrument with the activities' name, words and themes, if those are what it asks."""
    items, scale = instrument.items, instrument.scale
    if not (scale and (scale.low, scale.high) == (SCALE.low, SCALE.high) and are_activities(items)):
        return instrument
    texts = (wording[item] if text == item else text for item, text in instrument.wording.items())
    return replace(
        instrument,
        name=NAME,
        scale=scale if scale.words else SCALE,
        texts=tuple(texts),
        themes=tuple(THEMES[item[0]] for item in items),
    )


def wordings(instrument: Instrument) -> dict[str, set[str]]:
    """Every text that asks each item."""
    published = WORDINGS if instrument.name == NAME else {}
    return {item: {text, *published.get(item, ())} for item, text in instrument.wording.items()}
