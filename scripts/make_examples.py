"""Generate the small tables in pipelines/data that the xor and sinc pipelines read."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent.parent / "pipelines" / "data"


def xor(random: np.random.Generator) -> list[str]:
    """Four clouds at the corners of a square. Opposite corners share a label."""
    corners = np.tile([[-1, -1], [-1, 1], [1, -1], [1, 1]], (50, 1))
    points = corners + random.normal(scale=0.3, size=corners.shape)
    labels = np.where(corners.prod(axis=1) > 0, "same", "different")
    return [
        "x1,x2,label",
        *(f"{a:.3f},{b:.3f},{label}" for (a, b), label in zip(points, labels, strict=True)),
    ]


def sinc(x: np.ndarray, noise: np.ndarray | float) -> list[str]:
    """`sin(x) / x`, plus noise."""
    return ["x,y", *(f"{a:.3f},{b:.4f}" for a, b in zip(x, np.sinc(x / np.pi) + noise, strict=True))]


def main() -> None:
    random = np.random.default_rng(0)
    tables = {
        "xor.csv": xor(random),
        "sinc-train.csv": sinc(np.linspace(-10, 10, 100), random.normal(scale=0.1, size=100)),
        "sinc-test.csv": sinc(np.linspace(-9.95, 9.95, 200), 0.0),
    }
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, lines in tables.items():
        (FOLDER / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
