"""What is reported of each contact."""

from pydantic import BaseModel, Field


class ContactRecord(BaseModel):
    """A node of a user's network. The user is one too."""

    user: str
    contact: str
    in_degree: float = Field(description="Contacts who wrote to this one, over all N contacts.")
    out_degree: float = Field(description="Contacts whom this one wrote to, over N.")
    total_degree: float = Field(description="The mean of the two.")
    clustering: float = Field(description="Directed edges among the n neighbours, over n(n-1).")
    cliques: int = Field(description="Cliques of three or more that hold it, nested ones included.")
    betweenness: float = Field(description="The share of shortest paths that pass through it.")
    pagerank: float
    cluster: int = Field(description="The user is alone in cluster 0.")
    lspr: list[float] = Field(description="The share of each level, from 1 to 5. They sum to 1.")
