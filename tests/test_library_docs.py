import re
from pathlib import Path

import pytest

from mirror import limits
from tests.sites.server import page

DOCS = Path(__file__).parent.parent / "docs/reference"
EXAMPLES = re.findall(r"```python\n(.*?)```", (DOCS / "library.md").read_text("utf-8"), re.S)
PRINTED = ["3 URLs; open copies", "3 fetched from 127.0.0.1", "a added", "Home [", "'Home'"]


@pytest.mark.parametrize(
    ("example", "printed"), list(zip(EXAMPLES, PRINTED, strict=True)), ids=PRINTED
)
def test_the_examples_run(serve, monkeypatch, tmp_path, capsys, example, printed):
    site = serve({"/": page("/a", "/b.zip", head="<title>Home</title>"), "/a": "a", "/b.zip": "b"})
    monkeypatch.chdir(tmp_path)
    exec(example.replace("https://example.org/", site.url), {})
    assert printed in capsys.readouterr().out


def test_every_limit_is_documented():
    text = (DOCS / "limits.md").read_text("utf-8")
    names = [name for name in vars(limits) if name.isupper() and name != "MB"]
    assert [name for name in names if f"`{name}`" not in text] == []
