"""Gmail's IMAP, as Google's documentation and published traces describe it."""

from tests.imap.double import Double, quoted

ALL, SENT, SPAM, TRASH = (
    f"[Gmail]/{name}" for name in ("Tous les messages", "Envoyés", "Pourriel", "Poubelle")
)
SYSTEM = {
    "INBOX": "\\Inbox",
    ALL: "\\All",
    SENT: "\\Sent",
    SPAM: "\\Junk",
    TRASH: "\\Trash",
    "[Gmail]/Brouillons": "\\Draft",
    "[Gmail]/Important": "\\Important",
}
FIRST_ID = 0xF123456789ABCDE0


class Gmail(Double):
    """A message's `places` are its labels. A folder shows the messages that have its label."""

    greeting = "Gimap ready for requests"
    capabilities = "IDLE AUTH=PLAIN AUTH=XOAUTH2 X-GM-EXT-1 ENABLE CONDSTORE"

    def __init__(self, shows_all_mail):
        uses = SYSTEM | {"INBOX": "", "[Gmail]/Brouillons": "\\Drafts", "[Gmail]": "\\Noselect"}
        super().__init__(uses | {"Reçus": "", "2027": ""})
        if not shows_all_mail:
            del self.folders[ALL]

    def number(self, name):
        return FIRST_ID + list(self.messages).index(name)

    def labelled(self, label):
        return {name for name, message in self.messages.items() if label in message.places}

    def holds(self, folder, message):
        label, binned = SYSTEM.get(folder, folder), message.places & {"\\Junk", "\\Trash"}
        return label in binned if binned else folder == ALL or label in message.places

    def sign_in(self, mechanism, response):
        reply = super().sign_in(mechanism, response)
        return reply if reply == self.ok else "NO [ALERT] Application-specific password required"

    def item(self, folder, message, name):
        if name == "X-GM-LABELS":
            labels = message.places - {SYSTEM.get(folder, folder)}
            return f"{name} ({' '.join(w if w.isdigit() else quoted(w) for w in labels)})"
        if name in ("X-GM-MSGID", "X-GM-THRID"):
            return f"{name} {self.number(message.name)}"
        return super().item(folder, message, name)

    def store(self, folder, message, name, values, add):
        if name == "FLAGS":
            return super().store(folder, message, name, values, add)
        for label in values if add else ():
            self.folders.setdefault(label, "")
        places = message.places | values if add else message.places - (values - {folder})
        return self.change(message.name, places=places)
