"""The names by which text asks for a look. The looks themselves are in the style sheets."""


def component_classes(prefix: str, *names: str) -> set[str]:
    return {f"{prefix}--{name}" for name in " ".join(names).split()}


TEXT_LOOKS = component_classes("text", "muted strong good bad warning busy key title picked")
MUTED, STRONG, KEY, TITLE = "text--muted", "text--strong", "text--key", "text--title"
GOOD, BAD, WARNING, BUSY = "text--good", "text--bad", "text--warning", "text--busy"
PICKED = "text--picked"

TONES = {
    "attention": ("●", WARNING),
    "ready": ("✓", GOOD),
    "untested": ("◌", ""),
    "busy": ("▸", BUSY),
    "waiting": ("·", MUTED),
    "done": (" ", MUTED),
}
"""Each has a sign of its own, for a terminal with no colour."""
