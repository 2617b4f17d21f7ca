"""What a picture in SVG shows."""

from xml.etree import ElementTree


def words(path):
    return [text.text for text in ElementTree.parse(path).findall(".//{*}text")]


def marks(path, style):
    """The centres of the marks whose style holds this, such as a colour, in the order drawn."""
    found = ElementTree.parse(path).findall(".//{*}use")
    return [(float(mark.get("x")), float(mark.get("y"))) for mark in found if style in mark.get("style", "")]
