"""Paths, text and rdflib graphs as documents for the native reader, and their hashes."""

import os
import re
import sys
import typing
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from . import _native
from ._errors import InputError


class _Graph(typing.Protocol):
    """An rdflib graph, as a type that does not need rdflib to be installed."""

    def namespaces(self) -> Iterable[tuple[str, str]]: ...


class _File(typing.Protocol):
    def read(self) -> str | bytes: ...


StrPath: TypeAlias = str | os.PathLike[str]

Source: TypeAlias = str | os.PathLike[str] | bytes | _File | _Graph
"""An RDF document: a path, its text, an open file, or an rdflib `Graph` or `Dataset`.

A `str` is text if it has a line break or starts as RDF does, and otherwise a path. `bytes` are always text.
"""

_TEXT = re.compile(r"\s*(?:[<{\[]|_:|@prefix|@base|(?:prefix|base)\s.*<)|.*[\r\n]", re.IGNORECASE)


class Document(NamedTuple):
    """A file, or else content and what messages call it."""

    path: str
    content: bytes | None
    syntax: str | None
    prefixes: dict[str, str]


class ReadOptions(NamedTuple):
    base: str | None
    contexts: dict[str, str]
    catalogs: list[str]


def is_text(source: str) -> bool:
    return _TEXT.match(source) is not None


def file_path(path: StrPath) -> str:
    """The path as the native reader takes it, for which a bare `-` would be stdin."""
    name = os.fspath(path)
    return os.path.join(os.curdir, name) if name == "-" else name


def document(source: Source, name: str, syntax: str | None = None) -> Document:
    """`name` is what messages call a source that is not a path."""
    if isinstance(source, os.PathLike) or isinstance(source, str) and not is_text(source):
        path = file_path(source)
        if path.startswith(("http://", "https://")):
            raise InputError(f"{name}: nothing is fetched, so download {path} and give the file")
        return Document(path, None, syntax, {})
    # Whoever has a graph has imported rdflib, and nobody else should have to.
    rdflib = sys.modules.get("rdflib")
    if rdflib and isinstance(source, rdflib.Graph):
        return _from_graph(source, name)
    content = source.read() if hasattr(source, "read") else source
    if isinstance(content, str):
        # The reader then says where a lone surrogate is.
        content = content.encode(errors="surrogatepass")
    if not isinstance(content, bytes):
        raise TypeError(f"{name} must be a path, text, an open file or an rdflib graph, not {type(source).__name__}")
    opened = getattr(source, "name", None)
    return Document(opened if isinstance(opened, str) else name, content, syntax, {})


def documents(sources: Source | Iterable[Source], name: str, syntax: str | None = None) -> list[Document]:
    """One source, or each of several."""
    is_one = isinstance(sources, str | bytes) or hasattr(sources, "read") or hasattr(sources, "namespaces")
    if is_one or not isinstance(sources, Iterable):
        return [document(typing.cast(Source, sources), name, syntax)]
    each = typing.cast(Iterable[Source], sources)
    return [document(source, f"{name}-{number}", syntax) for number, source in enumerate(each, 1)]


def _from_graph(graph: typing.Any, name: str) -> Document:
    syntax = "nquads" if graph.context_aware else "nt"
    try:
        content = graph.serialize(format=syntax, encoding="utf-8")
    except Exception as error:
        raise InputError(f"{name}: rdflib cannot write this graph: {error}") from error
    return Document(name, content, syntax, {prefix: str(iri) for prefix, iri in graph.namespaces()})


def read_options(
    base: str | None, contexts: Mapping[str, StrPath] | None, catalogs: StrPath | Iterable[StrPath]
) -> ReadOptions:
    files = [catalogs] if isinstance(catalogs, str | os.PathLike) else catalogs
    copies = {url: file_path(path) for url, path in (contexts or {}).items()}
    return ReadOptions(base, copies, [file_path(path) for path in files])


def hash(
    source: Source,
    *,
    format: str | None = None,
    base: str | None = None,
    contexts: Mapping[str, StrPath] | None = None,
    catalogs: StrPath | Iterable[StrPath] = (),
) -> str:
    """The RDFC-1.0 hash of a document, as `symbolon hash` prints it: `sha256:` and 64 hex digits."""
    return _native.canonicalize(document(source, "document", format), read_options(base, contexts, catalogs))[0]


def canonicalize(
    source: Source,
    *,
    format: str | None = None,
    base: str | None = None,
    contexts: Mapping[str, StrPath] | None = None,
    catalogs: StrPath | Iterable[StrPath] = (),
) -> str:
    """The canonical N-Quads that `hash` hashes."""
    return _native.canonicalize(document(source, "document", format), read_options(base, contexts, catalogs))[1]
