from swinecat.data.classes import match, unify


def test_names_match_whatever_their_case_spacing_and_suffix():
    classes = ["Central Serous Chorioretinopathy", "Disc Edema", "Healthy"]
    names = [
        "Central Serous Chorio retinopathy [Color Fundus]",
        "disc_edema",
        "HEALTHY (n)",
        "Scar",
    ]
    assert match(names, classes) == dict(zip(names[:3], range(3), strict=True))


def test_classes_that_only_a_suffix_or_a_sign_tells_apart_stay_apart():
    names = ["DR (mild)", "DR (severe)", "-1", "1", "1-2", "12"]
    assert unify(names) == {name: name for name in names}
    assert match(["dr (SEVERE)", "DR"], names) == {"dr (SEVERE)": 1}


def test_the_commonest_spelling_names_the_class():
    assert set(unify(["myopia", "Myopia", "Myopia", "MYOPIA [x]"]).values()) == {"Myopia"}
