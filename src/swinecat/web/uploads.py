"""A request's files, held in memory only."""

from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from swinecat.web.limits import Limits

# For the OpenAPI document, since FastAPI does not parse these bodies itself.
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"type": "object", "required": ["files"], "properties": {"files": _FILES}}
BODY = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}}

_HOW = "Send photographs as multipart/form-data, each in a field called `files`."


class _Parser(MultiPartParser):
    """Starlette drops a last file that is cut short, without a word."""

    ended = False

    def on_end(self) -> None:
        self.ended = True


def _name(sent: str) -> str:
    """Browsers and curl escape these three characters in a file's name, and no other."""
    return sent.replace("%22", '"').replace("%0D", "\r").replace("%0A", "\n")


async def read_uploads(request: Request, limits: Limits) -> list[tuple[str, bytes]]:
    """Each file's name and content, in order."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, _HOW)
    parser = _Parser(request.headers, request.stream(), max_files=limits.files)
    parser.spool_max_size = limits.request_bytes  # by default, a large file would go to disk
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError, ClientDisconnect) as error:
        if "Too many files" in str(error):
            detail = f"A request holds up to {limits.files} files. Send fewer in each."
            raise HTTPException(413, detail) from None
        raise HTTPException(400, f"The upload is malformed. {_HOW}") from None
    try:
        if not parser.ended:
            raise HTTPException(400, "The upload is cut short. Send it again.")
        files = [part for part in form.getlist("files") if not isinstance(part, str)]
        if not files or len(files) < len(form.getlist("files")):
            raise HTTPException(422, f"{_HOW} Each needs a file name.")
        uploads = []
        for file in files:
            uploads.append((_name(file.filename or ""), await file.read()))
            await file.close()  # at once, so that a large request is never held twice
        return uploads
    finally:
        await form.close()
