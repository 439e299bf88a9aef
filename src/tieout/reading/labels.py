"""The words by which a line says that it is a total, and the currencies that may stand beside them."""

import re

_WORDS = (
    "(?:sub|grand|sous)?tota(?:l|ls|le|les|li|lt|ux|al)|sum|summa|razem|итого|всего|"
    "(?:zwischen|gesamt|end)?summe|gesamt(?:betrag|ergebnis)?"
)
_IDEOGRAMS = "[合小総總总][計计]"
_BESIDE = r"(?:(?:grand|sub|sous|net|g[eé]n[eé]ral)[\W_]*)?"
_LETTER = "a-zà-öø-ÿа-я"

TOTAL_WORD = f"(?:^|[^{_LETTER}])(?:{_WORDS})(?:[^{_LETTER}]|$)|{_IDEOGRAMS}"
"""Whatever the case. Python and Arrow read it alike."""

_TOTAL_WORD = re.compile(TOTAL_WORD, re.IGNORECASE)
_PLAIN = re.compile(rf"[\W_]*{_BESIDE}(?:{_WORDS}|{_IDEOGRAMS})[\W_]*{_BESIDE}", re.I)

CURRENCIES = frozenset(
    re.findall(
        r"\w+",
        """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN
        BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP
        GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES
        KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR
        MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB
        RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD
        TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG""",
    )
)
"""The codes of ISO 4217 for money in circulation."""


def has_total_word(text: str) -> bool:
    return _TOTAL_WORD.search(text) is not None


def is_plain_label(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None
