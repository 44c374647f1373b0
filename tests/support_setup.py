"""What the tests of setup share."""

import io
import zipfile

from segue.domains.store import review_domain

FILMS, MUSIC = "/movielens/ml-latest-small.zip", "/hetrec2011/hetrec2011-lastfm-2k.zip"


def archive(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return buffer.getvalue()


def articles_of(home, domain):
    return set(review_domain(home, domain, everything=True)["article"].drop_nulls()) - {""}
