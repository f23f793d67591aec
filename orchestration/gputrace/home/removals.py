"""What `remove --before` and `remove --user` keep out of a cluster's data, now and in every later load."""

import hashlib
import re
import secrets
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import cached_property

from gputrace.home.layout import Home, read_json, write_json

ALIAS = r"erased\d+"


@dataclass(frozen=True)
class ErasedName:
    """Enough to know the name when it comes again, without keeping it."""

    alias: str
    digest: str
    length: int


@dataclass(frozen=True)
class Removals:
    before: datetime | None = None
    names: tuple[ErasedName, ...] = ()
    salt: str = ""

    def __bool__(self) -> bool:
        return bool(self.before or self.names)

    def with_name(self, spellings: list[str]) -> "Removals":
        """Return these removals and one more person, who gets the next alias."""
        salted = replace(self, salt=self.salt or secrets.token_hex(16))
        alias = f"erased{len({name.alias for name in self.names}) + 1}"
        new = (ErasedName(alias, salted._digest(text), len(text)) for text in spellings if self.whole(text) == text)
        return replace(salted, names=(*self.names, *new))

    def whole(self, text: str) -> str:
        """Return the alias if the text is an erased name, in any case. Otherwise return the text."""
        return self._aliases.get(self._digest(text), text) if len(text) in self._lengths else text

    def within(self, text: str) -> str:
        """Replace each erased name that has no letter or digit beside it, as in jupyter-ada."""
        parts, done = [], 0
        for start in (match.start() for match in re.finditer(r"(?<![^\W_])(?=\S)", text)):
            for end in (start + length for length in self._lengths):
                if (
                    start >= done
                    and not text[end : end + 1].isalnum()
                    and self.whole(text[start:end]) != text[start:end]
                ):
                    parts += [text[done:start], self.whole(text[start:end])]
                    done = end
        return "".join([*parts, text[done:]])

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {name.digest: name.alias for name in self.names}

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted({name.length for name in self.names}, reverse=True)

    def _digest(self, text: str) -> str:
        return hashlib.sha256(f"{self.salt}{text.lower()}".encode(errors="backslashreplace")).hexdigest()


def load_removals(home: Home, source: str, cluster: str | None) -> Removals:
    entry = (read_json(home.removals_file) or {}).get(_key(source, cluster))
    if not entry:
        return Removals()
    before = entry["before"] and datetime.fromisoformat(entry["before"])
    return Removals(before, tuple(ErasedName(**name) for name in entry["names"]), entry["salt"])


def save_removals(home: Home, source: str, cluster: str, removals: Removals) -> None:
    if removals != load_removals(home, source, cluster):
        write_json(
            home.removals_file, (read_json(home.removals_file) or {}) | {_key(source, cluster): asdict(removals)}
        )


def _key(source: str, cluster: str | None) -> str:
    return f"{source}/{(cluster or '').casefold()}"
