"""COCO files as Label Studio and CVAT write them."""

import json

import pytest
from PIL import ExifTags, Image

from spot_diff_bench import InputError

MASK = {"bbox": [10, 10, 20, 20], "iscrowd": 1, "segmentation": {"counts": [610, 20, 40], "size": [60, 80]}}
BOX = {"bbox": [5, 5, 10, 10], "iscrowd": 0, "segmentation": []}


def coco(*shapes, size=(80, 60)):
    """Of pairs of a file's name and its one annotation."""
    images = [
        {"id": n, "file_name": name, "width": size[0], "height": size[1]}
        for n, (name, _) in enumerate(shapes)
    ]
    annotations = [{"image_id": n, "category_id": 1, **shape} for n, (_, shape) in enumerate(shapes)]
    return json.dumps(
        {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "crate"}]}
    )


@pytest.fixture
def turned(photos):
    """Its raw size is 80 by 60."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (80, 60)).save(photos / "a.jpg", exif=exif)
    return "a.jpg"


def test_a_stated_raw_size_does_not_say_that_boxes_are_on_the_raw_photo(bring, turned):
    export = coco((turned, BOX))
    with pytest.raises(InputError, match="--boxes-on"):
        bring(export, "result.json")
    assert bring(export, "result.json", boxes_on="upright")[0].truth == [[5, 5, 15, 15]]
    assert bring(export, "result.json", boxes_on="raw")[0].truth == [[45, 5, 55, 15]]


def test_a_stated_upright_size_or_a_box_that_fits_one_way_settles_it(bring, turned):
    assert bring(coco((turned, BOX), size=(60, 80)), "result.json")[0].truth == [[5, 5, 15, 15]]
    assert bring(coco((turned, {"bbox": [5, 50, 10, 25]})), "result.json")[0].truth == [[5, 50, 15, 75]]


@pytest.mark.parametrize(
    ("degrees", "box"),
    [
        (0.0, [20, 28, 60, 32]),
        (90.0, [38, 10, 42, 50]),
        (180, [20, 28, 60, 32]),
        (315.0, [24.44, 14.44, 55.56, 45.56]),
    ],
)
def test_a_rotated_rectangle_gives_the_box_around_it(bring, degrees, box):
    shape = {"bbox": [20, 28, 40, 4], "attributes": {"occluded": False, "rotation": degrees}}
    assert bring(coco(("p0.png", shape)), "instances.json")[0].truth == [box]
    assert ("Rotated: 1 shape" in " ".join(bring.imported.notes)) == bool(degrees)


@pytest.mark.parametrize(
    ("shapes", "kept", "note"),
    [
        ([MASK], 1, "Kept: 1 mask"),
        ([MASK | {"attributes": {"occluded": False}}, BOX], 2, "Kept: 1 mask"),
        ([MASK, BOX], 1, "Left out: 1 case with a crowd (iscrowd 1)"),
    ],
)
def test_cvats_masks_are_kept_and_crowds_are_not(bring, shapes, kept, note):
    export = coco(*((f"p{n}.png", shape) for n, shape in enumerate(shapes)))
    assert len(bring(export, "instances.json")) == kept
    assert note in " ".join(bring.imported.notes)


def test_a_file_of_crowds_alone_gets_its_cause(bring):
    with pytest.raises(InputError, match=r"holds no cases.*iscrowd"):
        bring(coco(("p0.png", BOX | {"iscrowd": 1})), "instances.json")


@pytest.fixture
def images(photos):
    """The folder that holds shelf.png."""
    (photos / "images").mkdir()
    (photos / "p0.png").rename(photos / "images" / "shelf.png")
    return photos / "images"


@pytest.mark.parametrize(
    "folder",
    ["..\\..\\studio\\media\\upload\\7\\", "/label-studio/upload/7/", "C:\\upload\\", "export/images/"],
)
def test_a_path_of_another_machine_is_found_by_its_name(bring, images, folder):
    for given in (images, None):
        (case,) = bring(coco((f"{folder}shelf.png", BOX)), "result.json", images=given)
        assert case.attributes["file"] == "shelf.png"
        assert "Found by name alone: 1 image" in " ".join(bring.imported.notes)


def test_a_name_alone_never_picks_among_photos(bring, photos, images):
    with pytest.raises(InputError, match="there is no image"):
        bring(coco(("train/shelf.png", BOX)), "result.json")
    with pytest.raises(InputError, match="would both be"):
        bring(coco(("/upload/7/shelf.png", BOX), ("/upload/8/shelf.png", BOX)), "result.json")
    (photos / "p1.png").rename(photos / "shelf.png")
    with pytest.raises(InputError, match=r"may be .* or "):
        bring(coco(("/upload/7/shelf.png", BOX)), "result.json")
