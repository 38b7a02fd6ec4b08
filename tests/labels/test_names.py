from swinecat.labels.names import match, match_grade, unify


def test_names_match_whatever_their_case_spacing_and_suffix():
    classes = ["Central Serous Chorioretinopathy", "Disc Edema", "Healthy"]
    names = [
        "Central Serous Chorio retinopathy [Color Fundus]",
        "disc_edema",
        "NORMAL (n=12)",
        "Scar",
    ]
    assert match(names, classes) == dict(zip(names[:3], range(3), strict=True))


def test_classes_that_only_a_suffix_or_a_sign_tells_apart_stay_apart():
    names = ["DR (mild)", "DR (severe)", "Glaucoma", "Glaucoma (ruled out)", "-1", "1", "1-2", "12"]
    assert unify(names) == {name: name for name in names}
    assert match(["dr (SEVERE)", "DR"], names) == {"dr (SEVERE)": 1}
    assert match(["Glaucoma (ruled out)", "Disc Edema (DE)"], ["Glaucoma", "Disc Edema"]) == {
        "Disc Edema (DE)": 1
    }


def test_a_grade_is_matched_only_by_its_subject():
    names = ["Retinopathy grade", "DR_Level", "level", "cataract_grade"]
    assert [match_grade(name, ["dr_grade"]) for name in names] == [0, 0, 0, None]
    assert match_grade("level", ["dr_grade", "dme_grade"]) is None


def test_the_commonest_spelling_names_the_class():
    assert set(unify(["myopia", "Myopia", "Myopia", "MYOPIA [photos]"]).values()) == {"Myopia"}
