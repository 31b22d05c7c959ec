"""Pages of one file each, which the browser is told to let load nothing else."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_HERE = Path(__file__).parent
_RIGHT_TO_LEFT = ("ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi")


def render(template: Path, languages: Sequence[str], **values: Any) -> str:
    """Fill a template that extends page.html. The script of the same name, if any, runs after page.js."""
    loader = FileSystemLoader([template.parent, _HERE])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["direction"] = lambda lang: "rtl" if lang in _RIGHT_TO_LEFT else "ltr"
    own = template.with_suffix(".js")
    script = "".join(path.read_text("utf-8") for path in (_HERE / "page.js", own)) if own.exists() else ""
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return environment.get_template(template.name).render(values, languages=languages, script=script, digest=digest)
