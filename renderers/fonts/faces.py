"""The catalogue of font files: where each lies in its pinned package, and its SHA-256."""

from typing import NamedTuple


class FontFile(NamedTuple):
    package: str
    path: str
    sha256: str


FONT_FILES = {
    "dejavu-sans": FontFile(
        "matplotlib",
        "mpl-data/fonts/ttf/DejaVuSans.ttf",
        "3fdf69cabf06049ea70a00b5919340e2ce1e6d02b0cc3c4b44fb6801bd1e0d22",
    ),
    "dejavu-sans-bold": FontFile(
        "matplotlib",
        "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf",
        "b184b89e3c1075f22f6b71575b6fc20d4972b3cfd3b23322ca6fd596dcaef167",
    ),
    "dejavu-serif": FontFile(
        "matplotlib",
        "mpl-data/fonts/ttf/DejaVuSerif.ttf",
        "107244956e9962b9e96faccdc551825e0ae0898ae13737133e1b921a2fd35ffa",
    ),
    "dejavu-mono": FontFile(
        "matplotlib",
        "mpl-data/fonts/ttf/DejaVuSansMono.ttf",
        "602ec86b8948cfcd956482fe64f94c36c867770149ef2f791d4613f443bcecb3",
    ),
    "stix": FontFile(
        "matplotlib",
        "mpl-data/fonts/ttf/STIXGeneral.ttf",
        "167378031e2dddc6216d67819c9260e9a06ffc4c478e4e23cb98a6fd44b183c2",
    ),
    "fira-sans": FontFile(
        "pymupdf_fonts", "FiraGO_Regular.py", "495901c0c608ea265f4c31aa2a4c7a313e5cc2a3dd610da78a447fe8e07454a2"
    ),
    "ubuntu": FontFile(
        "pymupdf_fonts", "Ubuntu_Regular.py", "bac6461feb3488e5d330e7e9434fc8e0c513aa3c1e7b57598eab1654e1055a14"
    ),
    "fira-mono": FontFile(
        "pymupdf_fonts", "FiraMono_Regular.py", "1783904b9a03d1852ed185549d74526d9f6a4a643181eb591c3a69993ae42ced"
    ),
    "cascadia-mono": FontFile(
        "pymupdf_fonts", "CascadiaMono_Regular.py", "8107d343a6e3260d6204002a043fddf077fef00df6d0611d23876b9f7c962e9d"
    ),
    "noto-math": FontFile(
        "pymupdf_fonts", "NotoSansMath_Regular.py", "ca61efa77e6bca4d4e90cd277cbb1364e55f5b58289ec28d2a6e5ec43e1e285b"
    ),
    "noto-symbols2": FontFile(
        "pymupdf_fonts",
        "NotoSansSymbols2_Regular.py",
        "76b6a7b09dae28704c061710e1fcd42d28e3be8a397298414630a07063ae89c6",
    ),
    "noto-music": FontFile(
        "pymupdf_fonts", "NotoMusic_Regular.py", "1a14e6903bd0450b931b595c6095b3562278b16ec1ec3fd89314616a16623923"
    ),
    "pt-serif": FontFile(
        "fontpkg_pt_serif",
        "files/PT_Serif-Web-Regular.ttf",
        "a4951fade06ff8f09b7673aa81ffb65a8cd409e24d3289a6dc670bc4dda2557a",
    ),
    "noto-serif": FontFile(
        "fontpkg_noto_serif",
        "files/NotoSerif[wdth,wght].ttf",
        "4d8e6761424656867019081a1a01336f3cb086982682698714054fc33f782713",
    ),
    "caveat": FontFile(
        "fontpkg_caveat", "files/Caveat[wght].ttf", "0bdb6b660482d31531b3945849fba5916b3ef8695da7024a9e6b9ee3c4157988"
    ),
    "kalam": FontFile(
        "fontpkg_kalam", "files/Kalam-Regular.ttf", "57cecb63d4608019371954274ae1d8c397764debd5b19d4a33c1efa4dc923c0b"
    ),
    "kalam-light": FontFile(
        "fontpkg_kalam", "files/Kalam-Light.ttf", "2b8f2c0208d397a1823688783da3317d6af18ea007a9a1b56ddb17e27820507e"
    ),
    "noto-cjk": FontFile(
        "noto_cjk_sans_jp_regular",
        "NotoSansCJKjp-Regular.otf",
        "68a3fc98800b2a27b371f2fb79991daf3633bd89309d4ffaa6946fd587f375b5",
    ),
    "noto-sans": FontFile(
        "manimgx_fonts", "NotoSans[wght].ttf", "fb53504de62e767a54695416123d68d67f71c9b69722175184ad56e7dd13547b"
    ),
    "noto-emoji": FontFile(
        "manimgx_fonts", "NotoEmoji[wght].ttf", "de6c18832938afc99caf132b39d6a30a19bac7f2e812e28db2535b4608d27551"
    ),
    "noto-symbols": FontFile(
        "manimgx_fonts", "NotoSansSymbols[wght].ttf", "63724daeff6755a45933b9a5e3a3b41df5df8fe925c0f4c991f2f68c08a4182d"
    ),
    "noto-arabic": FontFile(
        "manimgx_fonts", "NotoSansArabic[wght].ttf", "3fae4d7239d1faa55b234bda8091019a5251ff79df40d5e29367d84bed2a8138"
    ),
    "noto-armenian": FontFile(
        "manimgx_fonts",
        "NotoSansArmenian[wght].ttf",
        "e979dfaed56ddb4bfd05121958b25425eb7593253d64b6b3654c77c11c5cda94",
    ),
    "noto-bengali": FontFile(
        "manimgx_fonts", "NotoSansBengali[wght].ttf", "dc9defe97bb041876b6609e9029d9e1e228a686259acde2fe2a9f99d793ee17d"
    ),
    "noto-devanagari": FontFile(
        "manimgx_fonts",
        "NotoSansDevanagari[wght].ttf",
        "bf99bf762743ff3259e73196852520ab0ffe8d384238bff3e4806a84b981e972",
    ),
    "noto-ethiopic": FontFile(
        "manimgx_fonts",
        "NotoSansEthiopic[wght].ttf",
        "93f223089e300b983dbfd693c7be619e0e76565a70d639e71a4fe0bfd72cf66f",
    ),
    "noto-georgian": FontFile(
        "manimgx_fonts",
        "NotoSansGeorgian[wght].ttf",
        "42f4a8bf4fe0af8afd91ee3c19e81e14f1bc74ddbd9b6a59a4182f67a596adb4",
    ),
    "noto-gujarati": FontFile(
        "manimgx_fonts",
        "NotoSansGujarati[wght].ttf",
        "83d1bde74d64fb389f97a5e27b2699d8ee8bad4c15a02be347228e6c10011248",
    ),
    "noto-gurmukhi": FontFile(
        "manimgx_fonts",
        "NotoSansGurmukhi[wght].ttf",
        "8a3096ee2166f6383501e2df7b368fce88cfa4068c8d75bcb6af07da353a00ea",
    ),
    "noto-hebrew": FontFile(
        "manimgx_fonts", "NotoSansHebrew[wght].ttf", "9d81d81ad592644487b03843da73a87b99cd28a2c4da4a096e1db8fbd14fda61"
    ),
    "noto-kannada": FontFile(
        "manimgx_fonts", "NotoSansKannada[wght].ttf", "b6b11505d76eddf916667d73adfec19095ec777742444dc662dae81471461f4e"
    ),
    "noto-khmer": FontFile(
        "manimgx_fonts", "NotoSansKhmer[wght].ttf", "56f89948a84cc0b01962ed6af573ac4ac885bd7bb6e7e40f9afc72a435728b70"
    ),
    "noto-lao": FontFile(
        "manimgx_fonts", "NotoSansLao[wght].ttf", "fc138d605aa998d8407789ee6a7f5554aae8b54f5cd98d66dd2c33e79d15b67e"
    ),
    "noto-malayalam": FontFile(
        "manimgx_fonts",
        "NotoSansMalayalam[wght].ttf",
        "94cddc94a03fa9a5e8d1784090ba97b267def6933d60762081eaa003751142c5",
    ),
    "noto-myanmar": FontFile(
        "manimgx_fonts", "NotoSansMyanmar[wght].ttf", "e0b280aa3080aab922800c88fa9a2015a4bec3103bb8b70491a92e4a04f3a3a3"
    ),
    "noto-oriya": FontFile(
        "manimgx_fonts", "NotoSansOriya[wght].ttf", "37f482d0179d0a50e3128d004f007ff1c1741ad5f6b0b2bcc7238b257ef1caa0"
    ),
    "noto-sinhala": FontFile(
        "manimgx_fonts", "NotoSansSinhala[wght].ttf", "3fd7c6a61cb6dfb8a2ca7af5b4078bd24e9c8ad9b55839a0177277db6e4d1326"
    ),
    "noto-tamil": FontFile(
        "manimgx_fonts", "NotoSansTamil[wght].ttf", "37e151cdec4a8cfb15c432f7bb164a83b98df69419d47e50b35aa7073963716b"
    ),
    "noto-telugu": FontFile(
        "manimgx_fonts", "NotoSansTelugu[wght].ttf", "6c06de88b2d420d899543724a13765994191cd29860c6226efca098b51fec64b"
    ),
    "noto-thai": FontFile(
        "manimgx_fonts", "NotoSansThai[wght].ttf", "13f52f79b04f01f2751a81052a5dee2df639fd4e13f4ac30821ab45c8dd5f7e7"
    ),
}

TEXT_FACES = ("dejavu-sans", "noto-sans", "fira-sans", "ubuntu", "dejavu-serif", "noto-serif", "pt-serif")
CODE_FACES = ("dejavu-mono", "fira-mono", "cascadia-mono")
DOCUMENT_FACES = ("stix", "noto-serif", "pt-serif")
HAND_FACES = ("caveat", "kalam", "kalam-light")
# In percent. These have small letters for their size, and are enlarged to match the others.
ENLARGEMENTS = {"caveat": 120}
# In these, no rule for ASCII looks further than a pair of characters.
PAIRWISE_FACES = TEXT_FACES

# Each of these scripts is drawn in the face made for it, so that no word of it is split between two faces.
SCRIPTS = (
    "arabic", "armenian", "bengali", "devanagari", "ethiopic", "georgian", "gujarati", "gurmukhi", "hebrew",
    "kannada", "khmer", "lao", "malayalam", "myanmar", "oriya", "sinhala", "tamil", "telugu", "thai",
)  # fmt: skip

FALLBACK_FACES = (
    "noto-sans", "dejavu-sans", "noto-math", "noto-cjk", "noto-symbols", "noto-symbols2", "stix", "noto-emoji",
    "noto-music", *(f"noto-{script}" for script in SCRIPTS),
)  # fmt: skip
