import polars as pl
import pytest
from support import make_vocabulary
from support_domains import VOCABULARY, draft_of, ratings_of
from support_live import ITEMS, RATINGS, open_shop, rebuilt

from segue.domains.store import add_domain, append_to_domain, correct_domain, list_domains
from segue.errors import SegueError, UnknownNameError


@pytest.fixture(autouse=True)
def _vocabulary(home):
    make_vocabulary(home, **VOCABULARY)


def test_appended_ratings_lie_beside_the_first_until_a_build(home):
    add_domain(home, "shop", RATINGS, items=ITEMS)
    first = home.snapshot().files
    rows = b"user,sku,rating,timestamp\nann,tea,2,2024-02-01\nann,pot,5,2020-01-01\n"
    rows += b"ann,cup,3,\ndan,saw,1,\ndan,mug,1,\n"
    report = append_to_domain(home, "shop", rows)
    assert str(report).splitlines() == [
        "Appended to shop: 0 new items, 1 new user, 2 new ratings.",
        "  2 repeated a user and item, and the latest was kept",
        "  1 left out: 1 item not in shop (first: sku 'mug', row 6)",
    ]
    assert all(
        home.snapshot().files[key] == first[key] for key in ("domain/shop/ratings/0", "domain/shop/matches")
    )
    for _ in range(2):
        assert ratings_of(draft_of(home))["ann"] == {"Green tea": 2, "Teapot": 1, "Cup": 3}
        assert (list_domains(home)[0].about.members, list_domains(home)[0].about.ratings) == (4, 8)
        rebuilt(home)
    assert not home.snapshot().under("domain/shop/appended")


def test_new_articles_become_items(home):
    add_domain(home, "films", b"user,article\nann,The Matrix\n")
    assert append_to_domain(home, "films", b"user,article\nann,Up (2009 film)\nbob,Matrix\n").new_members == 1
    assert ratings_of(draft_of(home)) == {
        "ann": {"The Matrix": 1, "Up (2009 film)": 1},
        "bob": {"The Matrix": 1},
    }


def test_appended_items_change_only_the_cells_that_they_fill(home):
    open_shop(home, tags=b"user,item,tag\nann,tea,mine\n").put_items(
        "shop", [{"item": "tea", "price": 7, "in_stock": False}]
    )
    items = b"sku,name,Price,tags\ntea,,5,hot\nmug,Mug,3,\n"
    append_to_domain(home, "shop", b"user,sku\ndan,mug\n", items=items, users=b"user,age\ndan,3\n")
    listings = rebuilt(home).listings("shop")
    assert listings.row(listings.find("tea")) == {
        "sku": "tea",
        "name": "Green tea",
        "tags": ["hot"],
        "price": 5,
        "in_stock": False,
    }
    draft = draft_of(home)
    assert ratings_of(draft)["dan"] == {"Mug": pytest.approx(4)}
    assert [item.tags for item in draft.items if item.ids == ("tea",)] == [("hot", "mine")]
    assert draft.attributes == {"dan": {"age": "3"}}


def test_a_domain_with_no_ratings_takes_the_scale_of_its_first(home):
    add_domain(home, "shop", items=ITEMS)
    assert append_to_domain(home, "shop", RATINGS).about.scale == "stars"
    assert draft_of(home).ratings.whole().span == (1, 5)


def test_what_does_not_fit_is_refused(home, cli, tmp_path):
    add_domain(home, "shop", RATINGS, items=ITEMS)
    add_domain(home, "liked", b"user,sku\nann,tea\n", items=ITEMS)
    before = home.snapshot().files
    with pytest.raises(SegueError, match="the rating 9 is off"):
        append_to_domain(home, "shop", b"user,sku,rating\nann,tea,9\n")
    with pytest.raises(SegueError, match="holds likes, and these are stars"):
        append_to_domain(home, "liked", RATINGS)
    with pytest.raises(UnknownNameError, match="shoe"):
        append_to_domain(home, "shoe", RATINGS)
    (path := tmp_path / "today.csv").write_bytes(RATINGS)
    assert "cannot change it" in cli("domain", "add", "shop", path, "--append", "--scale", "counts").err
    assert home.snapshot().files == before
    assert (
        cli("domain", "add", "shop", path, "--append", "--scale", "stars", "--json").json["new_ratings"] == 0
    )


def test_works_beside_a_rating_set_fill_it_in_and_repeat_none_of_it(home):
    works = {
        "article": ["The Matrix", "Up (2009 film)", "1"],
        "creator": ["Lana Wachowski", "Pete Docter", None],
    }
    works |= {"tags": ["Noir|Hackers", None, None], "views": [9, 5, 1], "series": ["Matrix", None, None]}
    items = b'item,title,genres\n1,"Matrix, The (1999)",Noir\n'
    add_domain(home, "films", b"user,item\nann,1\n", items=items, beside=pl.DataFrame(works))
    draft = draft_of(home)
    assert [(item.ids, item.creator, item.tags) for item in draft.items] == [
        (("wikipedia:1",), "", ()),
        (("1",), "Lana Wachowski", ("Noir", "Hackers")),
        (("Up (2009 film)",), "Pete Docter", ()),
    ]
    assert (draft.columns["views"], draft.columns["series"]) == (["1", "9", "5"], [None, "Matrix", None])
    assert ratings_of(draft) == {"ann": {"The Matrix": 1}}


def test_corrections_outlive_every_part_and_an_import_that_lacks_their_item(home):
    add_domain(home, "films", items=b"item,title\n1,Dune\n")
    correct_domain(home, "films", b"item,article\n1,Dune (1984 film)\n")
    add_domain(home, "films", items=b"item,title\n1,Up\n")
    assert draft_of(home).items[0].article == "Up (2009 film)"
    home.snapshot().path("domain/films").write_bytes(b"damaged")
    assert "Kept 1 earlier correction." in add_domain(home, "films", items=b"item,title\n1,Dune\n").notes
    assert draft_of(home).items[0].article == "Dune (1984 film)"


def test_corrections_among_the_items_move_to_their_file_at_the_next_build(home):
    from segue.domains.layout import StoredDomain

    add_domain(home, "films", items=b"item,title\n1,Dune\n")
    with home.edit() as edit:
        domain = StoredDomain(edit, "films")
        domain.rewrite(edit, domain.imported.with_columns(correction=pl.lit("Dune (2021 film)")))
    rebuilt(home)
    assert "Dune (2021 film)" in (home.path / "corrections/films.json").read_text()


def test_a_review_never_replaces_unapplied_work(home, cli, tmp_path):
    add_domain(home, "films", items=b"item,title\n1,Dune\n2,Home Video\n")
    review = ("domain", "review", "films", "--output", path := tmp_path / "review.csv")
    assert cli(*review).code == cli(*review).code == 0
    for work in (
        "my,notes\n1,2\n",
        "item,article,remark\n1,,ask Sam\n",
        "item,article\n1,Dune (1984 film)\n",
    ):
        path.write_text(work)
        assert "would be lost" in cli(*review).err
        assert path.read_text() == work
    assert cli("domain", "correct", "films", path).code == cli(*review).code == 0
    assert "Home Video" in path.read_text()


@pytest.mark.parametrize("damage", [lambda path: path.write_text("[{"), lambda path: path.unlink()])
def test_damaged_corrections_stop_an_import_until_their_copy_is_restored(home, cli, damage):
    add_domain(home, "films", items=b"item,title\n1,Dune\n")
    correct_domain(home, "films", b"item,article\n1,Dune (1984 film)\n")
    rebuilt(home)
    damage(home.path / "corrections/films.json")
    with pytest.raises(SegueError, match="damaged or missing"):
        add_domain(home, "films", items=b"item,title\n1,Dune\n")
    assert "doctor --repair" in cli("doctor").err
    assert "Restored 1 correction" in cli("doctor", "--repair").out
    assert draft_of(home).items[0].article == "Dune (1984 film)"
