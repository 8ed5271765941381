"""The names and wording of the invented company's mail."""

FIRST_NAMES = (
    "Ana", "Raj", "Mei", "Tomas", "Zara", "Kofi", "Elena", "Hugo", "Priya", "Sam", "Noor", "Luca",
    "Ines", "Jonas", "Yuki", "Omar", "Freya", "Mateo", "Leila", "Ivan", "Chloe", "Tariq", "Greta",
)  # fmt: skip
LAST_NAMES = (
    "Silva", "Patel", "Chen", "Novak", "Haddad", "Mensah", "Rossi", "Martin", "Nair", "Okafor",
    "Aziz", "Ferri", "Duarte", "Berg", "Sato", "Farouk", "Lund", "Ortiz", "Karimi", "Petrov",
    "Moreau", "Malik", "Vogel", "Walsh", "Kim", "Adler", "Costa", "Ito", "Brandt",
)  # fmt: skip
CLIENTS = ("bluefern", "oakline", "kestrel", "marlowe", "tidewater", "juniper", "quillon")

BLANKS = {
    "project": (
        "Atlas", "Beacon", "Harbour", "Orchid", "Summit", "Lantern", "Meridian", "Willow",
    ),
    "paper": (
        "budget", "roadmap", "launch plan", "forecast", "hiring plan", "risk review", "proposal",
        "test report", "pricing sheet", "board slides",
    ),
    "day": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday"),
    "number": tuple(str(number) for number in range(1041, 1999, 7)),
}  # fmt: skip

# For each kind of mail, its subjects with their bodies.
WORDING = {
    "manager": (
        ("{project} {paper} by {day}?", "Can you send me the final {paper} by {day}?"),
        ("Need your sign-off on the {paper}", "Please approve it today, so that we can go ahead."),
        ("Who can cover {project} on {day}?", "We are one short. Could you take it?"),
        ("Figures for the {project} review", "Could you confirm the totals before we meet?"),
        ("Moving our one-to-one to {day}", "Something came up. Does 10:00 work for you?"),
        ("Decision on the {project} {paper}", "Which option do you recommend? I need it by {day}."),
    ),
    "colleague": (
        ("Quick question on the {project} {paper}", "Where does the second table come from?"),
        ("Can you review the {project} {paper}?", "The draft is ready. Could you look by {day}?"),
        ("{project} demo on {day}", "Would you present the first half?"),
        ("Lunch on {day}?", "The new place by the station has opened. Are you in?"),
        ("Access to the {project} dashboard", "Could you add me when you have a minute?"),
        ("The {paper} does not add up", "I get a different total. Can you check row 14?"),
        ("Handover notes for {project}", "I have written down what is left to do."),
    ),
    "team": (
        ("Notes from the {project} stand-up", "No blockers this week. The notes are on the wiki."),
        ("FYI: {project} {paper} updated", "Small changes only. Nothing is needed from you."),
        ("Out of the office on {day}", "I am back the day after."),
        ("{project} release {number} is out", "It went smoothly. Thanks, everyone."),
    ),
    "client": (
        ("Contract renewal: two open points", "Can you confirm the term and the price by {day}?"),
        ("Invoice {number} looks wrong", "We were billed twice. Could you look into it?"),
        ("Delivery date for order {number}", "When can we expect it? Our launch depends on it."),
        ("Call on {day} about {project}?", "Are you free in the afternoon?"),
        ("Feedback on your {paper}", "We like it. Could you send a version with the totals?"),
        ("{project} pilot: next steps", "Please let us know what you need from our side."),
    ),
    "request": (
        ("Signed copy of order {number}?", "Could you send it back by {day}?"),
        ("Dates for the {project} workshop", "Which of the three dates suits you?"),
        ("Your comments on the {paper}", "Have you had a chance to read it? Please let me know."),
        ("Purchase order for {project}", "Can you tell me the number, so that we can invoice?"),
    ),
    "newsletter": (
        ("Issue {number}: ten habits of calm teams", "This week's best reads, picked for you."),
        ("Webinar on {day}: a better {paper}", "Seats are limited. Register now."),
        ("Your {day} briefing", "Markets, moves and the stories behind them."),
        ("Last chance: 30% off annual plans", "The offer ends on {day}."),
    ),
    "robot": (
        ("[{project}] Build {number} passed", "All checks passed. Do not reply to this message."),
        ("[{project}] Ticket {number} was closed", "You are watching this ticket."),
        ("Expense report {number} was paid", "The amount will reach your account by {day}."),
    ),
    "task": (
        ("Approval needed: expense report {number}", "Please approve or reject it by {day}."),
        ("[{project}] Review requested: change {number}", "Please review the change."),
    ),
    "stranger": (
        ("URGENT: 15 minutes on {day}?", "We double the pipeline of firms like yours. Demo?"),
        ("A better way to write your {paper}", "May I show you our platform?"),
        ("Are you the right person?", "Our agency cuts software costs by 40%. Worth a chat?"),
    ),
}
ANSWERS = (
    "Yes, that works for me.",
    "Done. It is in the shared folder.",
    "Thanks. I have checked, and the figures are right.",
)
PROMISES = (
    "I will have it ready by {day}.",
    "Let me check, and I will get back to you tomorrow.",
)
DELIVERIES = (
    "As promised, here it is.",
    "Here you go. It is attached.",
)
QUESTIONS_BACK = (
    "Nearly there. Which version should I use?",
    "Could we make it {day} instead?",
    "Thanks. Can you also send the {paper}?",
)
