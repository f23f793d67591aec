"""The paper that a trace's publisher asks people to cite."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    authors: str  # as BibTeX lists them, such as "Hu, Qinghao and others"
    title: str
    venue: str
    year: int

    @property
    def first_author(self) -> str:
        return self.authors.partition(" and ")[0].partition(",")[0]

    def __str__(self) -> str:
        return f'{self.first_author} et al., "{self.title}", {self.venue} {self.year}'

    def bibtex(self, source: str) -> str:
        fields = {"author": self.authors, "title": f"{{{self.title}}}", "booktitle": self.venue, "year": self.year}
        lines = "".join(f",\n  {name} = {{{value}}}" for name, value in fields.items())
        return f"@inproceedings{{{self.first_author.lower()}{self.year}{source}{lines}\n}}"
