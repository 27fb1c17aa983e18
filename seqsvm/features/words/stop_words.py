"""Our English stop list: function words only, since any noun or verb may be somebody's category."""

_BY_KIND = {
    "determiners": """a an the this that these those each every either neither some any no all both few
        several many much more most less least other another such same own""",
    "pronouns": """i me my myself we our ours ourselves you your yours yourself yourselves he him his
        himself she her hers herself it its itself they them their theirs themselves""",
    "question words": "who whom whose which what when where why how whether",
    "prepositions": """about above across after against along among around at before below between by down
        during for from in into of off on onto out over through to toward towards under until up upon via
        with within without""",
    "conjunctions": "and or nor but so yet if because as than while although though unless since whereas",
    "auxiliaries": """be am is are was were been being have has had having do does did doing will would
        shall should can could may might must""",
    "adverbs": "not also again here there then now once only just too very however thus therefore",
    "halves of contractions": """s t d m ll re ve don doesn didn isn aren wasn weren hasn haven hadn wouldn
        shouldn couldn mustn""",
}

# "us" is not among them: lower-cased, it is also the country.
STOP_WORDS = frozenset(" ".join(_BY_KIND.values()).split())

_TEXTS_SAMPLED, _WORDS_SAMPLED = 1000, 200
_LEAST_ENGLISH_SHARE = 0.2  # English prose has about 0.45, and Dutch or Spanish under 0.12 by coincidence


def looks_english(texts: list[str]) -> bool:
    """Whether the texts have English's share of its function words.

    >>> looks_english(["Where is my new card?"]), looks_english(["Wo ist meine neue Karte?"])
    (True, False)
    """
    some = texts[:: len(texts) // _TEXTS_SAMPLED + 1]
    words = [word for text in some for word in text.lower().split()[:_WORDS_SAMPLED]]
    return sum(word in STOP_WORDS for word in words) > _LEAST_ENGLISH_SHARE * len(words)
