"""What people call their columns. Patterns match a whole name, in lower case, unaccented, with spaces."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

IDENTIFIER = re.compile(
    r"(.* )?(id|uid|uuid|identifier|barcode|accession|zip|zip ?code|post ?code|postal code|fips)( \d+)?"
    r"|id .*|(sample|subject|patient|customer|user|case|row|record|passenger|gene)id"
    r"|unnamed 0( \d)?|index level \d+"
    r"|(sample|subject|patient|participant|case|record|serial|row|animal|specimen|accession|s|sl|sr)"
    r"( code)? (no|nr|num|number|code)"
)
# Codes of places and things. Counts are called "number" too, so the values must all differ.
CODE = re.compile(
    r"(.* )?(cod|code|codigo|codice|kode?|nr|key|geoid|\w*kennziffer|\w*schlussel)( .*)?|.*(编号|序号|代码)"
)
# These also name measurements, so the values must agree.
OBSERVATION = re.compile(
    r"(sample|subject|patient|participant|respondent|individual|specimen|animal|mouse|case|record|observation"
    r"|obs|plot|station|site|well|run|country|row|index|idx|no|nr|num|number|code|name|rownames)"
    r"s?( name)?|"
)
CLASS = re.compile(
    r"(.* )?(class|classe|klasse|group|groupe|gruppe|grupo|label|category|cluster"
    r"|type|subtype|species|variety"
    r"|cultivar|diagnosis|condition|treatment|genotype|phenotype|sex|gender|batch|cohort|status|code)(e?s)?"
    r"|(class|group|batch|cluster) (id|no|number|label|name)|target|outcome|education|race|ethnicity|region"
    r"|site|origin|tissue|strain|block|replicate|rep|digit|(customer )?segment|channel|survived|churn"
    r"|trt|treat|stratum|strata|breed|sex[eo]|sesso|geschlecht|genero|(clase|tipo|especie|espece|categori[ae])s?"
    r"|trata?mi?ento|traitement|behandlung|bloco|bloque|bloc|repeticao|repeticion|variedade?|variete|genotipo"
    r"|性别|类别|组别|处理"
)
MAIN_CLASS = re.compile(r"class|group|label|species|diagnosis|condition|treatment|target|outcome|survived")
TARGET = re.compile(r"target|outcome|target (variable|value|class)")
DATE = re.compile(r"(.* )?(date|datum|fecha|timestamp|datetime|dob)( .*)?|day|time|month")
YEAR = re.compile(r"year|yr|annee|jahr|ano|anno|年份")
# Parts of a date, with the values that they take.
CALENDAR = (
    (YEAR, 1800, 2100),
    (re.compile(r"month|mnth|mois|monat|mes"), 1, 12),
    (re.compile(r"day|jour|tag|dia|weekday|day of (the )?(week|month)"), 0, 31),
    (re.compile(r"week|quarter|season"), 0, 53),
    (re.compile(r"hour"), 0, 24),
)
CLOCK = re.compile(r"(elapsed )?(time|zeit|temps)( (s|sec|ms|min|h|stamp))?")
MAP_GRID = re.compile(r"(utm )?(easting|northing)( m)?|utm [xyen]|[xy] ?(coord|coordinate|utm)")
POSITION = re.compile(r"lat|latitude|lon|long|lng|longitude|(.* )?(rank|ranking)|year|yr")
RESPONSE_ID = re.compile(r"(response|respondent) id")
SURVEY_RECORD = re.compile(r"progress|finished|duration in seconds|location (lat|long)itude|last ?page|seed")
REPLICATE = re.compile(r"(.* )?(rep|replicate|repeat|well|run|injection)( .*)?")
OCCASION = re.compile(r"time ?point|visit|week|season|session|dose|depth|tissue|units?")

# What the rows of an expression or abundance table are. Chemists also study compounds as observations.
FEATURE = re.compile(
    r"(.* )?(ens ?gene|ensembl|gene|probe|probe ?set|transcript|feature|otu|asv"
    r"|taxon|taxa|mirna|symbol|variable"
    r"|variave(l|is)|variabil[ei]|param[ae]tr[eo]|merkmal|indica[dt](or|eur|ore)|指标"
    r"|indicator|series|parameter|analyte)s? ?(id|name|symbol)?|id ref"
)
MOLECULE = re.compile(r"(.* )?(protein|peptide|metabolite|compound|lipid|peak)s?( ids?| names?)?")
AXIS = re.compile(r"(wave ?length|wave ?number|raman shift|chemical shift)s?( .*)?|nm|ppm|cm 1|m z|mz")
ON_AN_AXIS = re.compile(r"[1-9]\d{2,}|\d+[.,]\d+")  # a year or a wavelength
# Numbers that only tables of genes or peaks have a column of.
FEATURE_STATISTIC = re.compile(
    r"(row |average )?(m z|mz|rt|retention time)( ?(min|max|med|s))?|npeaks|base mean|ave expr|lfc se"
    r"|log ?2? ?(fc|fold ?change|cpm)|(adj )?[pq] ?val(ue)?|p ?adj(ust)?|fdr"
)
FEATURE_DETAIL = re.compile(
    r"description|(gene |transcript |effective )?length|(gene )?(start|end)|chr|chromosome|strand|entrez.*"
    rf"|stat|mass|id|{FEATURE_STATISTIC.pattern}"
)
# Programs for mass spectra write several families of columns, each with one per sample. The best comes first.
QUANTITIES = tuple(
    map(
        re.compile,
        (
            r"lfq intensity .+|.+ max lfq intensity",
            r"reporter intensity corrected .+",
            r"abundances normalized .+",
            r"(intensity|abundance) .+|.+ peak area",
        ),
    )
)
FEATURE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d{6,}.*|[\w./-]+_at|ILMN_\d+|cg\d{8}|(?i:z?otu|asv|gene)[_ -]?\d+|[NX][MR]_\d+.*"
    r"|AT[1-5]G\d{5}|FBgn\d+|WBGene\d+|[a-z]{3}-(miR|let)-.*"
)
SAMPLE_ID = re.compile(r"([SED]RR|GSM|SAMN)\d+.*|(TCGA|GTEX)[-.].*|(?i:sample|patient|subject)[-_ .]?\w?\d+")

LONG_VARIABLE = re.compile(
    r"(.* )?(variable|target|detector|assay|gene|analyte|parameter|feature|measure"
    r"|measurement|metric|indicator|trait"
    r"|compound|metabolite|protein|element|marker|question|characteristic"
    r"|attribute)( name| id| symbol)?|key|name"
)
LONG_VALUE = re.compile(
    r"(.* )?(value|result)|c ?[tтq]|concentration|conc|intensity|abundance|expression|measurement|response"
)

UNITS_ROW = re.compile(r"(?i)\W*(units?|unités?|einheit(en)?|unidad(es)?)\W*")
LIMITS_ROW = re.compile(r"(?i)(l?lo[dqr]|mdl|(lower )?detection limits?|limit of detection)( \(.*\))?:?")
UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/%°‰²³].*|[kcmµμunpd]?(m|g|l|L|s|M|mol|Pa|V|A|W|J|Hz|bar|cal)[23]?"
    r"|(?i:pp[mbt]|min|h|hrs?|days?|years?|yrs?|units?|counts?|deg ?[cf]?|mmhg|bpm"
    r"|ntu|psu|lbs?|ft|in|usd|eur|a\.?u\.?)"
)
TOTAL = (
    r"(?i)\b(sub-?)?(totals?|total[ei]|totaal|sum|sum[am]|soma|\w*summe|(ins)?gesamt)\b"
    r"|[合总小][计計]|итого|всего"
)
AGGREGATE = (
    r"(?i)^\W*((the )?(whole|entire|all) \pL+|world|monde|mundo|welt|na[tc]ional|overall|ensemble|全国"
    r"|(\pL+ )?(total|insgesamt|average|mean|moyenne|promedio|durchschnitt)"
    r"|(oecd|eu|ue)\W*(\d\d|total)?)\W*$"
)
# What HTSeq and STAR list among the genes.
UNASSIGNED = (
    r"^(__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous))$"
)
SUMMARY = re.compile(
    r"(?i)((grand |column |overall )?(totals?|totale|sum|summe|gesamt|mean|average"
    r"|avg|moyenne|mittelwert|median|promedio|m[eé]dia|insgesamt|[合总][计計]|平均值?|итого)"
    r"|min(imum)?|max(imum)?|s\.?d\.?|std\.?( ?dev\.?)?|stdev|standard deviation|sem|variance):?"
)


def names(pattern: re.Pattern[str], name: str) -> bool:
    """Whether the name, however it is cased and punctuated, is one of the pattern's."""
    return pattern.fullmatch(words(name)) is not None


def names_any(patterns: Iterable[re.Pattern[str]], name: str) -> bool:
    return any(names(pattern, name) for pattern in patterns)


@lru_cache(maxsize=8192)  # each name is tried against many patterns
def words(name: str) -> str:
    bare = tidy(unaccented(name))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower()))


def unaccented(text: str) -> str:
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def heads_labels(name: str) -> bool:
    return names_any((IDENTIFIER, OBSERVATION, FEATURE, MOLECULE, AXIS), name)


def tidy(text: str) -> str:
    """On one line, and with each accented letter as one character, however the system stored it."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def shortened(cells: Iterable[str]) -> str:
    """How a row begins, for a notice."""
    text = tidy(next(filter(None, cells), ""))
    return text if len(text) <= 40 else text[:39] + "…"
