"""The subjects that a student can love or be curious about, in a teenager's words."""

from fairpath.translatable import gettext_noop as _

# By group, each subject's name and its label. No label has a comma, which parts the words of a cell.
GROUPS = {
    _("Technology"): {
        "coding": _("Coding"),
        "computers": _("Computers and networks"),
        "video games": _("Video games"),
        "technology": _("Robots and electronics"),
        "engineering": _("Inventing and engineering"),
    },
    _("Working with your hands"): {
        "cars": _("Cars and engines"),
        "building": _("Building and woodwork"),
        "metalwork": _("Welding and metalwork"),
        "fixing things": _("Fixing things"),
        "driving": _("Trucks and big machines"),
        "flying": _("Planes and flying"),
    },
    _("Science"): {
        "math": _("Math and numbers"),
        "physics": _("Physics"),
        "space": _("Space"),
        "chemistry": _("Chemistry"),
        "biology": _("Biology"),
        "earth science": _("Weather and rocks"),
    },
    _("Nature"): {
        "animals": _("Animals"),
        "ocean": _("The ocean and sea life"),
        "outdoors": _("The outdoors"),
        "environment": _("Protecting the planet"),
        "plants": _("Plants and gardening"),
        "farming": _("Farming"),
    },
    _("Health and sports"): {
        "medicine": _("Medicine and the body"),
        "caring": _("Caring for the sick and elderly"),
        "rescue": _("Firefighting and rescue"),
        "fitness": _("Fitness and healthy living"),
        "sports": _("Sports"),
    },
    _("People"): {
        "psychology": _("How people think and feel"),
        "helping people": _("Helping people"),
        "children": _("Young children"),
        "teaching": _("Teaching and coaching"),
        "activism": _("Standing up for a cause"),
        "religion": _("Faith and religion"),
    },
    _("Society"): {
        "law": _("Law"),
        "crime": _("Solving crimes and policing"),
        "military": _("The military"),
        "politics": _("Politics"),
        "history": _("History"),
        "geography": _("Maps and places"),
        "travel": _("Travel and cultures"),
    },
    _("Words and ideas"): {
        "reading": _("Reading"),
        "writing": _("Writing"),
        "languages": _("Languages"),
        "philosophy": _("Big questions and philosophy"),
        "public speaking": _("Speaking and debating"),
        "media": _("News and social media"),
    },
    _("Art and style"): {
        "art": _("Drawing and making art"),
        "design": _("Design"),
        "architecture": _("Buildings and interiors"),
        "photography": _("Photography"),
        "fashion": _("Fashion"),
        "beauty": _("Hair and makeup"),
        "cooking": _("Cooking and baking"),
    },
    _("Performing"): {
        "music": _("Music"),
        "theater": _("Acting and theater"),
        "dance": _("Dance"),
        "film": _("Movies and making videos"),
    },
    _("Business and money"): {
        "business": _("Running a business"),
        "selling": _("Selling and advertising"),
        "money": _("Money and investing"),
        "leading": _("Leading a team"),
        "organizing": _("Organizing and keeping records"),
        "events": _("Hosting and planning events"),
    },
}
SUBJECTS = {name: label for subjects in GROUPS.values() for name, label in subjects.items()}
QUESTIONS = {"loves": _("What do you love?"), "curious": _("What are you curious about?")}
LEVEL_QUESTION = _("How long do you want to study?")
LEVELS = {"bachelor": _("Four years"), "short": _("Two years or less"), "any": _("Either")}
