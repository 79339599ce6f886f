"""Small mixed pictures for the tests."""

import io

import numpy as np
from PIL import Image

from adaptcore import samples
from adaptcore.files import raster

MIXING = np.array([[0.7, 0.3], [0.35, 0.65]])


def photographs(*names, side=320, colour=False):
    loaded = [raster.cover(raster.to_float(samples.sample(name).pixels), side, side) for name in names]
    return np.stack([raster.to_colour(one) if colour else raster.to_grey(one) for one in loaded])


def mix(sources, matrix=MIXING):
    return list(np.rint(np.tensordot(matrix, sources, 1) * 255).astype(np.uint8))


def saved(pixels, kind="PNG", name="picture", **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, kind, **options)
    return named(file.getvalue(), name)


def named(data, name):
    file = io.BytesIO(data)
    file.name = name
    return file


def sir(outputs, sources):
    """The worst output's own source over the others, by regression. Output i must be source i, and no negative."""
    truth = sources.reshape(len(sources), -1).T.astype(float)
    truth = (truth - truth.mean(axis=0)) / truth.std(axis=0)
    gains = np.linalg.lstsq(truth, np.reshape(outputs, (len(outputs), -1)).T.astype(float), rcond=None)[0].T
    assert (gains.diagonal() > 0).all()
    own = gains.diagonal() ** 2
    return 10 * np.log10(own / ((gains**2).sum(axis=1) - own)).min()
