"""All that is kept of a user, in a form to take away."""

import json
import re
from io import BytesIO
from typing import Literal

from ..models.mailbox import Mailbox

Format = Literal["json", "graphml"]
MEDIA_TYPES: dict[Format, str] = {"json": "application/json", "graphml": "application/graphml+xml"}
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def exported(box: Mailbox, format: Format) -> bytes:
    return _graphml(box) if format == "graphml" else _json(box)


def _json(box: Mailbox) -> bytes:
    """In ASCII, so that no mail text can steer a terminal that shows it."""
    return json.dumps({"user": box.user} | box.export()).encode() + b"\n"


def _graphml(box: Mailbox) -> bytes:
    """A node for each address, and an edge from each writer to each reader."""
    import networkx

    network, graph, file = box.network(), networkx.DiGraph(), BytesIO()
    addresses = [box.user, *network.addresses[1:]]
    names = [_NOT_XML.sub(lambda found: ascii(found[0])[1:-1], one) for one in addresses]
    graph.add_nodes_from(names)
    ends = zip(network.source.tolist(), network.target.tolist(), strict=True)
    for (source, target), count in zip(ends, network.count.tolist(), strict=True):
        graph.add_edge(names[source], names[target], messages=count)
    networkx.write_graphml(graph, file)
    return file.getvalue()
