import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stillruns.api import FetchError, Reference
from stillruns_git.address import Address, is_git, parse, submodule_address

HUB = "https://github.com/o/r"


@pytest.mark.parametrize(
    ("text", "url", "ref", "page"),
    [
        (f" <{HUB}/>. ", HUB, "", None),
        ("www.github.com/o/r),", HUB, "", None),
        (f"git+{HUB}.git@feature/x#egg=r", f"{HUB}.git", "feature/x", None),
        (f"{HUB}#v1.0", HUB, "v1.0", None),
        (f"{HUB}#readme", HUB, "", None),
        (f"{HUB}?tab=readme-ov-file#usage", HUB, "", None),
        (f"{HUB}/tree/a/b%20c/", HUB, "a/b c", "tree"),
        (f"{HUB}/tree/main/tree/x@2", HUB, "main/tree/x@2", "tree"),
        (f"{HUB}/blob/main/a.py#L3", HUB, "main/a.py", "blob"),
        (f"{HUB}/commit/abc1234", HUB, "abc1234", "tree"),
        (f"{HUB}/releases/tag/v1", HUB, "refs/tags/v1", "tree"),
        ("github.com/o/tree/tree/main", "https://github.com/o/tree", "main", "tree"),
        ("https://a.org/g/s/r/-/tree/dev?ref_type=heads", "https://a.org/g/s/r", "dev", "tree"),
        ("bitbucket.org/o/r/src/dev/x", "https://bitbucket.org/o/r", "dev/x", "tree"),
        ("https://a.org/o/r/src/branch/dev", "https://a.org/o/r", "refs/heads/dev", "tree"),
        ("https://a.org/pub/x/tree/r.git", "https://a.org/pub/x/tree/r.git", "", None),
        ("https://a.org/@me/r", "https://a.org/@me/r", "", None),
        ("git@a.org:o/r.git@v1", "ssh://git@a.org/~/o/r.git", "v1", None),
        ("git+ssh://git:pw@a.org:2222/r", "ssh://git@a.org:2222/r", "", None),
        ("git://[2001:db8::1]/r", "git://[2001:db8::1]/r", "", None),
    ],
)
def test_forms(text, url, ref, page):
    assert is_git(Reference(text))
    assert parse(Reference(text)) == Address(url, None, ref, page)


@pytest.mark.parametrize("text", ["paper", "a.zip", "C:\\x", "10.5281/zenodo.1", "absent.git", ""])
def test_what_is_not_git(text):
    assert not is_git(Reference(text))


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("../lib.git", "https://github.com/o/lib.git"),
        ("../../p/lib", "https://github.com/p/lib"),
        ("./lib", f"{HUB}/lib"),
        ("git@a.org:p/lib.git", "https://a.org/p/lib.git"),
        ("ssh://git@a.org:2222/p/lib", "https://a.org/p/lib"),
    ],
)
def test_submodule_addresses(text, url):
    assert submodule_address(Address(HUB, ("me", "token")), text) == Address(url)


@pytest.mark.parametrize("text", ["/srv/r", "file:///srv/r", "ext::helper", "ssh://-option/r"])
def test_submodule_addresses_that_are_never_followed(text):
    with pytest.raises(FetchError):
        submodule_address(Address(HUB), text)


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(
    st.sampled_from(["https://SECRET@", "git+http://me:SECRET@", "ssh://me:SECRET@"]),
    st.lists(st.sampled_from([*"/@#:[]%.a1 ", "a.org", "/tree/", ".git"])).map("".join),
)
def test_any_address_is_parsed_or_refused_without_its_secret(start, rest):
    try:
        address = parse(Reference(f"{start}{rest}?token=SECRET"))
        said = f"{address.shown} {address.name} {address.url}"
    except FetchError as error:
        said = str(error)
    assert "secret" not in said.lower()
