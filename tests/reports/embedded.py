import base64
import re


def embedded(path):
    """The PNG files inside a report, by pixel hash."""
    found = re.findall(r'data-image="(\w+)"[^>]*>([^<]+)<', path.read_text(encoding="utf-8"))
    assert len(found) == len(dict(found))
    return {digest: base64.b64decode(content) for digest, content in found}


def pngs(cases):
    return {picture.digest: picture.png() for case in cases for picture in case.images}
