import pytest

from editwright.core.formats.licenses import spdx_id
from editwright.release.building.licensing import conflict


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
        ("cc-by-sa-3.0-igo", "CC-BY-SA-3.0-IGO"),
        ("https://creativecommons.org/licenses/by-sa/3.0/igo/", "CC-BY-SA-3.0-IGO"),
        ("gpl-3.0-ONLY", "GPL-3.0-only"),
        ("CC0 1.0", "CC0-1.0"),
        ("CC PDM 1.0", "CC-PDM-1.0"),
        ("unlicense", "Unlicense"),
        ("MIT License", "MIT"),
        ("BSD 3-Clause", "BSD-3-Clause"),
        ("odc by 1.0", "ODC-By-1.0"),
        ("ODbL v1.0", "ODbL-1.0"),
        ("CDLA Permissive 2.0", "CDLA-Permissive-2.0"),
    ],
)
def test_spellings_map_to_one_id(written, expected):
    assert spdx_id(written) == spdx_id(expected) == expected


@pytest.mark.parametrize("written", ["", "unknown", "CC BY", "all rights reserved", "n/a"])
def test_a_name_that_fixes_no_terms_is_unknown(written):
    assert spdx_id(written) is None


@pytest.mark.parametrize(
    "written",
    ["MIT OR Apache-2.0", "(MIT AND CC-BY-ND-4.0)", "LicenseRef-A OR MIT", "GPL-2.0-only WITH Classpath-exception-2.0"],
)
def test_an_expression_is_not_one_licence(written):
    assert spdx_id(written) is None


@pytest.mark.parametrize("id", ["GPL-3.0-only", "CC-BY-SA-3.0-IGO", "CC-BY-NC-3.0-DE"])
def test_a_valid_id_with_other_terms_needs_also_allow(id):
    assert spdx_id(id) == id
    assert conflict(id, "CC-BY-4.0", allowed=[id]) is None
    assert conflict(id, "CC-BY-4.0")


def test_nothing_allows_a_port_that_forbids_derivatives():
    assert conflict("CC-BY-NC-ND-3.0-IGO", "CC-BY-NC-4.0", allowed=["CC-BY-NC-ND-3.0-IGO"])
