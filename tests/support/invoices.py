"""Images that keep a number at any size: it is written in binary, as eight broad bars."""

from PIL import Image

N = 64


def save_invoices(folder, n=N):
    """The images, and the path of their sheet. One red pixel in each survives no resizing or JPEG."""
    folder.mkdir()
    for total in range(n):
        bars = Image.frombytes("L", (8, 1), bytes(255 * (total >> bit & 1) for bit in range(8)))
        image = bars.resize((400, 200), Image.Resampling.NEAREST).convert("RGB")
        image.putpixel((3, 3), (255, 0, 0))
        image.save(folder / f"{total}.png")
    rows = (f"{total}.png,What is the total?,{total}" for total in range(n))
    (folder / "totals.csv").write_text("\n".join(["image,question,answer", *rows]), "utf-8")
    return folder / "totals.csv"


def total_on(image):
    bars = image.convert("L").resize((8, 1), Image.Resampling.BOX).tobytes()
    return sum((shade > 128) << bit for bit, shade in enumerate(bars))
