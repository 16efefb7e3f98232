from dashgen.dsl.suggest import nearest, suggest


def test_the_nearest_choice_keeps_its_own_case():
    assert suggest("HOSTNAM", ["UUID", "Hostname"]) == "did you mean 'Hostname'?"


def test_a_stricter_similarity_finds_less():
    assert nearest("abcx", ["abcd"], 0.75) == "abcd"
    assert nearest("abcx", ["abcd"], 0.8) is None


def test_without_a_near_choice_the_first_ones_are_listed_once():
    assert suggest("zzz", ["b", "a", "b"]) == "choose from b, a"
    assert suggest("zzz", map(str, range(30))).endswith(", 23, 24 and 5 more")
