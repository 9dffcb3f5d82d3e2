"""The library's messages name flags and commands. Here they name the controls that do the same."""

import re

from mirror.options import SPECS
from mirror.ui.labels import LABELS

_FLAG = re.compile(
    r"(?<![^\s(])(--?[A-Za-z][A-Za-z-]*)(?: (?:[A-Z]{1,8}\b(?![a-z])|''|inf\b|\d+t?\b))?"
)
_PHRASES = (
    (
        r"(?:run )?'?mirror verify(?: --browser)? --repair(?: --browser)?(?: '[^']+'| \S+$)?'?",
        "press “Check”, then “Repair”",
    ),
    (r" ?\(--accept-changes takes the site as it now is\)", ""),
    (r"[Rr]un the same command again", "Try again"),
    # The card has buttons for these, and says so itself.
    (r" \(sign in with --login [^)]*\)", ""),
    (r" \(see --(?:user|ca-certificate)\)", ""),
    (r"--login needs a password: .*", "“Sign-in page” needs a “User name” and a “Password”."),
    (r"To narrow it, give the same options to: mirror update .*", ""),
    (r"Choose another folder \(-P\)", "Delete that copy first"),
    (r"If it has moved, name it with --archive\.", "Paste the file's whole path."),
    (
        r"Name the one to copy after the file",
        "Put the file's path under “Archive” in the options, and paste one of these as the address",
    ),
    (r"listed (?:above|below)", "listed in the report"),
    (r"\bmore host(s?)\b", r"more website\1"),
    (r"\bunknown host\b", "no site of that name was found"),
    (r"\bconnection refused\b", "the site does not answer"),
    (r"\b401 Unauthorized: ", ""),
    (r"\b404 Not Found\b", "the site has no such page"),
    (r"\bforbidden by robots\.txt", "forbidden by the site's rules for robots"),
    (
        r"was not as mirror had left it\. That version is kept as (.+)\.$",
        r"had been edited or damaged, so it was set aside. It is in the copy's folder, as \1.",
    ),
)


def _controls() -> dict[str, str]:
    """By flag, the words for what to do in the form."""
    controls: dict[str, str] = {}
    for name, label in LABELS.items():
        spec = SPECS[name]
        controls |= dict.fromkeys(spec.flags, f"“{label.text}”")
        if spec.undo:
            controls[spec.undo] = f"“{label.text}” switched off"
    # Exploring is on unless its switch is ticked, so the stronger switch is the one to name.
    controls["--explore"] = controls["--render"]
    controls["--no-explore"] = f"“{LABELS['explore'].text}”"
    controls["--ask-password"] = controls["--password"]
    controls["--parent"] = controls["--no-page"] = "“Whole site”"
    return controls


_CONTROLS = _controls()


def reworded(message: str) -> str:
    for pattern, words in _PHRASES:
        message = re.sub(pattern, words, message)
    return _FLAG.sub(lambda flag: _CONTROLS.get(flag[1], flag[0]), message)
