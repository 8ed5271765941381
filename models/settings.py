"""What shapes a ranking. Each field is also a flag and an `INBOXRANK_` variable."""

from typing import Any, Literal

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

HOUR = 3_600
DAY = 86_400
FINITE = ConfigDict(allow_inf_nan=False, hide_input_in_errors=True)

RankerName = Literal["adaptive", "mosr", "svm", "newest"]


def setting(
    default: Any,
    meaning: str,
    low: float | None = None,
    high: float | None = None,
    secret: bool = False,
) -> Any:
    """A field of a pydantic dataclass, with its help text and its range."""
    return Field(default=default, description=meaning, ge=low, le=high, repr=not secret)


@dataclass(frozen=True, config=FINITE)
class Settings:
    ranker: RankerName = setting("adaptive", "Which ranker orders the lists.")
    top: int = setting(25, "Items of each kind in a list.", 1, 1_000)
    keep_days: float = setting(7.0, "Days that mail which asks nothing stays listed.", 0.01, 365)
    need_days: float = setting(90.0, "Days that what is owed, or a VIP's mail, stays.", 1, 3_650)
    follow_up_days: float = setting(1.0, "Days of silence until a follow-up is due.", 0, 365)
    window_days: float = setting(7.0, "Days between refreshes of graph features.", 0.0001, 365)
    edge_days: float = setting(180.0, "Days that an unused edge stays in the graph.", 1, 36_500)
    excerpts: bool = setting(False, "Keep and list the sentence that holds each open need.")
    prior: str | None = setting(None, "A prior from `train-prior`, in place of the shipped one.")

    mosr_window_days: float = setting(3.0, "MOSR's t_w: days that a candidate lasts.", 0.01, 365)
    mosr_alpha: float = setting(2.5, "MOSR's α: the exponent of the RIM quantifier.", 0.001)
    mosr_lambda: float = setting(0.99, "MOSR's λ: the share of old weights in an update.", 0)
    mosr_delta: float = setting(10.0, "MOSR's δ: the loss for an undiscovered candidate.", 0)
    mosr_k1: int = setting(0, "MOSR's k1: messages one way that make a link.", 0)
    mosr_k2: int = setting(0, "MOSR's k2: messages the other way that make a link.", 0)
    mosr_k3: int = setting(2, "MOSR's k3: messages both ways that make a link.", 0)
    mosr_distance: Literal["two-paths", "shortest-path"] = setting(
        "two-paths", "MOSR's social distance to an outsider."
    )
    mosr_frequency_hours: float = setting(24.0, "Hours of mail that closeness counts.", 0)
    mosr_w1: float = setting(1.0, "MOSR's w1: the weight of mail to a contact.", 0)
    mosr_w2: float = setting(1.0, "MOSR's w2: the weight of mail from a contact.", 0)
    mosr_reply_weight: float = setting(1.0, "MOSR's α1: the weight of reply timeliness.", 0, 1)
    mosr_follow_up_weight: float = setting(1.0, "MOSR's α2: that of follow-up timeliness.", 0, 1)
    mosr_unknown_level: int = setting(7, "MOSR's job level, from 1, where none is known.", 1)

    @property
    def uses_papers(self) -> bool:
        """The papers' rankers need the model, or the whole graph, for every event."""
        return self.ranker in ("mosr", "svm")

    @property
    def longest_keep(self) -> float:
        """Days that mail which asks nothing may be listed, under this ranker or the default."""
        return max(self.keep_days, self.mosr_window_days * (self.ranker == "mosr"))
