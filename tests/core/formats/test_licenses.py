import pytest

from editwright.core.formats.licenses import spdx_id


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("cc0", "CC0-1.0"),
        ("CC BY-SA 4.0", "CC-BY-SA-4.0"),
        ("cc_by_4", "CC-BY-4.0"),
        ("Creative Commons Attribution-NonCommercial-NoDerivatives 4.0 International", "CC-BY-NC-ND-4.0"),
        ("https://creativecommons.org/licenses/by-nc/2.0/deed.en", "CC-BY-NC-2.0"),
        ("http://creativecommons.org/publicdomain/zero/1.0/", "CC0-1.0"),
        ("Apache License, Version 2.0", "Apache-2.0"),
        ("Public Domain", "LicenseRef-Public-Domain"),
        ("LicenseRef-Our-Studio", "LicenseRef-Our-Studio"),
    ],
)
def test_spellings_map_to_one_id(written, expected):
    assert spdx_id(written) == spdx_id(expected) == expected


@pytest.mark.parametrize("written", ["", "unknown", "CC BY", "all rights reserved", "n/a"])
def test_a_name_that_fixes_no_terms_is_unknown(written):
    assert spdx_id(written) is None
