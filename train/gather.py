"""Fetches the pictures that the manifests in train/pictures list, and prepares them for use.

A manifest names a GitHub repository, a commit, a use (training, tuning or testing) and pictures.
Each picture has a `path`, and perhaps a `commit` of its own or the number of a video's `frame`. A
laser frame also has the `laser`'s colour, and the scan `lines` that cross its stripe. For training
it has a `rig`, and one of these:

    "trace": "ridge"       tracing.py labels the stripe from this frame alone
    "trace": "difference"  tracing.py also uses the laser-off picture at the path `off`
    "dot": [u, v]          the position of a pointer's spot
    "unlit": true          the laser is off in this frame

The output folder gets:

    clones/REPOSITORY/             a bare clone
    training/free/REPOSITORY/      photos without a laser
    training/lit/REPOSITORY+RIG/   laser frames and their labels
    tuning/, testing/              the held-out pictures, and a labels.json for all of them
    gathered/REPOSITORY.json       a record of what was written, so that a rerun can skip it
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from train.picture import Array
from train.tracing import trace

MANIFESTS = Path(__file__).resolve().parent / "pictures"
TRACER_SOURCE = MANIFESTS.with_name("tracing.py").read_bytes()
# Larger pictures are scaled down to these limits.
MAX_LASER_FRAME_SIDE_PX = 1280
MAX_TRAINING_PHOTO_SIDE_PX = 720
MAX_HELD_OUT_PHOTO_WIDTH_PX = 800
JPEG_QUALITY = 92
TRAINING_PHOTO_JPEG_QUALITY = 82

# A JSON object: a manifest, one of its pictures, or a record of what was written.
Entry = dict[str, Any]


class Repository:
    """A manifest's GitHub repository. It is cloned unless the folder `clone` already exists."""

    def __init__(self, manifest: Entry, clone: Path) -> None:
        self.name, self.commit, self.clone = manifest["repository"], manifest["commit"], clone
        url = f"https://github.com/{self.name}"
        if not clone.exists() and subprocess.call(["git", "clone", "--bare", url, str(clone)]):
            raise SystemExit(f"cannot clone {url}: check the network, or put a clone at {clone}")

    def blob(self, entry: Entry) -> bytes:
        """Returns the contents of an entry's file, at the entry's commit or else the manifest's."""
        name = f"{entry.get('commit', self.commit)}:{entry['path']}"
        # Some paths contain a line break, so -z ends the name with a zero byte. It needs git 2.38.
        command = ["git", "-C", str(self.clone), "cat-file", "--batch", "-z"]
        result = subprocess.run(command, input=f"{name}\0".encode(), stdout=subprocess.PIPE)
        head, _, body = result.stdout.partition(b"\n")
        if result.returncode or head.split()[-2:-1] != [b"blob"]:
            raise SystemExit(f"{self.name} has no file {name} in {self.clone}")
        return body[:-1]

    def picture(self, entry: Entry) -> Array:
        """Returns an entry's picture, or its frame of a video, as BGR."""
        data = self.blob(entry)
        if "frame" in entry:
            bgr = video_frame(data, Path(entry["path"]).suffix, entry["frame"])
        else:
            bgr = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
        if bgr is None:
            raise SystemExit(f"{self.name} has no readable picture for {json.dumps(entry)}")
        return bgr


def video_frame(data: bytes, suffix: str, frame: int) -> Array | None:
    """Decodes a video in order up to `frame`, from 0, because seeking is not always exact."""
    with tempfile.NamedTemporaryFile(suffix=suffix) as file:
        file.write(data)
        file.flush()
        video = cv2.VideoCapture(file.name)
        bgr = video.retrieve()[1] if all(video.grab() for _ in range(frame + 1)) else None
        video.release()
        return bgr


def shrunk(bgr: Array, scale: float) -> Array:
    if scale >= 1:
        return bgr
    size = round(bgr.shape[1] * scale), round(bgr.shape[0] * scale)
    return cv2.resize(bgr, size, interpolation=cv2.INTER_AREA)


def normalised(bgr: Array, entry: Entry) -> Array:
    """Shrinks a laser frame, and transposes it if need be so that its stripe runs left to right."""
    bgr = shrunk(bgr, MAX_LASER_FRAME_SIDE_PX / max(bgr.shape))
    return cv2.transpose(bgr) if entry.get("lines") == "rows" else bgr


def encode_jpeg(bgr: Array, quality: int) -> bytes:
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def write_rig(repository: Repository, entries: list[Entry], out: Path) -> None:
    """Writes one rig's frames as NNNN.jpg, and their labels as labels.npz.

    In that file, `laser` is the laser's colour. `NNNN` holds a frame's stripes, indexed by stripe,
    field of Stripe and column, and `NNNN-dot` holds a pointer's u and v. A frame whose stripe
    cannot be traced is left out.
    """
    labels: dict[str, Any] = {"laser": entries[0]["laser"]}
    for number, entry in enumerate(entries):
        key, full_size = f"{number:04}", repository.picture(entry)
        bgr = normalised(full_size, entry)
        if entry.get("unlit"):
            labels[key] = np.zeros((0, 3, bgr.shape[1]), np.float16)
        elif "dot" in entry:
            # Pixel centres have integer coordinates, so scaling is about the point (-0.5, -0.5).
            dot = (np.array(entry["dot"]) + 0.5) * max(bgr.shape) / max(full_size.shape) - 0.5
            labels[f"{key}-dot"] = dot[::-1] if entry.get("lines") == "rows" else dot
        else:
            laser_off = None
            if entry["trace"] == "difference":
                laser_off = normalised(repository.picture(entry | {"path": entry["off"]}), entry)
            stripes = trace(bgr, laser_off, entry["laser"])
            if not stripes:
                continue
            labels[key] = np.array([(s.row, s.width_px, s.visible) for s in stripes], np.float16)
        write(out / f"{key}.jpg", encode_jpeg(bgr, JPEG_QUALITY))
    if len(labels) > 1:
        np.savez_compressed(out / "labels.npz", **labels)


def write_training(repository: Repository, entries: list[Entry], out: Path) -> list[Path]:
    """Writes a repository's training photos and rigs, and returns the paths of the files."""
    name = repository.clone.name
    rigs: dict[Path, list[Entry]] = defaultdict(list)
    photo_folder = out / "free" / name
    for number, entry in enumerate(entries):
        if "laser" in entry:
            rigs[out / "lit" / f"{name}+{entry['rig']}"].append(entry)
        else:
            bgr = repository.picture(entry)
            bgr = shrunk(bgr, MAX_TRAINING_PHOTO_SIDE_PX / max(bgr.shape))
            write(photo_folder / f"{number:04}.jpg", encode_jpeg(bgr, TRAINING_PHOTO_JPEG_QUALITY))
    for folder, rig_entries in rigs.items():
        write_rig(repository, rig_entries, folder)
    return [file for folder in (photo_folder, *rigs) for file in sorted(folder.glob("*"))]


def write_held_out(repository: Repository, entries: list[Entry], out: Path) -> list[Entry]:
    """Writes a repository's pictures for tuning or testing, and returns their labels.

    Pictures with a laser keep their pixels exactly.
    """
    labels = []
    for number, entry in enumerate(entries):
        if "laser" not in entry:
            bgr = repository.picture(entry)
            bgr = shrunk(bgr, MAX_HELD_OUT_PHOTO_WIDTH_PX / bgr.shape[1])
            suffix, data = ".jpg", encode_jpeg(bgr, JPEG_QUALITY)
        elif "frame" in entry:
            suffix, data = ".png", cv2.imencode(".png", repository.picture(entry))[1].tobytes()
        else:
            suffix, data = Path(entry["path"]).suffix.lower(), repository.blob(entry)
        file = f"{repository.clone.name}/{number:04}{suffix}"
        write(out / file, data)
        kept = {k: v for k, v in entry.items() if k not in ("path", "commit", "frame")}
        labels.append({"file": file, **kept})
    return labels


def remove_output(folder: Path, name: str) -> None:
    """Removes everything that was written for a repository, whichever use it had."""
    (folder / "gathered" / f"{name}.json").unlink(missing_ok=True)
    for pattern in "training/free/{}", "training/lit/{}+*", "tuning/{}", "testing/{}":
        for old in list(folder.glob(pattern.format(name))):
            shutil.rmtree(old)


def gather(path: Path, folder: Path) -> Entry:
    """Writes a manifest's pictures unless they are up to date. Returns the record of the files."""
    manifest, record_path = json.loads(path.read_bytes()), folder / "gathered" / path.name
    use, entries = manifest["use"], manifest["pictures"]
    if use not in ("training", "tuning", "testing"):
        raise SystemExit(f"{path} has the use {use}: it must be training, tuning or testing")
    # A change to tracing.py makes traced labels out of date, so its source is hashed too.
    traced = use == "training" and any("trace" in entry for entry in entries)
    digest = hashlib.sha256(path.read_bytes() + (TRACER_SOURCE if traced else b"")).hexdigest()
    record: Entry = json.loads(record_path.read_bytes()) if record_path.exists() else {}
    out = folder / use
    if record.get("digest") == digest and all((out / f["file"]).exists() for f in record["files"]):
        return record
    repository = Repository(manifest, folder / "clones" / path.stem)
    remove_output(folder, path.stem)
    if use == "training":
        files = [
            {"file": str(f.relative_to(out))} for f in write_training(repository, entries, out)
        ]
    else:
        files = write_held_out(repository, entries, out)
    record = {"digest": digest, "use": use, "files": files}
    write(record_path, json.dumps(record).encode())
    written = sum(not file["file"].endswith(".npz") for file in files)
    print(f"{repository.name}: {written} of {len(entries)} pictures for {use}", flush=True)
    return record


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m train.gather",
        description="Fetches the training and test pictures from GitHub.",
    )
    parser.add_argument("folder", type=Path, help="the folder for the clones and the pictures")
    folder = parser.parse_args().folder
    # Remove the pictures of repositories whose manifests are gone.
    for record_path in list(folder.glob("gathered/*.json")):
        if not (MANIFESTS / record_path.name).exists():
            remove_output(folder, record_path.stem)
    records = [gather(path, folder) for path in sorted(MANIFESTS.glob("*.json"))]
    for use in "tuning", "testing":
        lines = [json.dumps(f) for r in records if r["use"] == use for f in r["files"]]
        write(folder / use / "labels.json", ("[" + ",\n ".join(lines) + "]\n").encode())


if __name__ == "__main__":
    main()
