"""One word problem with two sets of numbers, in each of MGSM's languages and in its files' form."""

from . import SampleFiles

PROBLEMS = {
    "bn": "একটি বাক্সে {}টি ডিম আছে। {}টি বাক্সে কতগুলো ডিম আছে?",
    "de": "In einer Kiste sind {} Eier. Wie viele Eier sind in {} Kisten?",
    "en": "A box holds {} eggs. How many eggs are in {} boxes?",
    "es": "En una caja hay {} huevos. ¿Cuántos huevos hay en {} cajas?",
    "fr": "Une boîte contient {} œufs. Combien d'œufs y a-t-il dans {} boîtes ?",
    "ja": "1つの箱に卵が{}個入っています。{}箱では卵は何個になりますか。",
    "ru": "В одной коробке {} яиц. Сколько яиц в {} коробках?",
    "sw": "Sanduku moja lina mayai {}. Masanduku {} yana mayai mangapi?",
    "te": "ఒక పెట్టెలో {} గుడ్లు ఉన్నాయి. {} పెట్టెల్లో ఎన్ని గుడ్లు ఉంటాయి?",
    "th": "กล่องหนึ่งมีไข่ {} ฟอง ถ้ามี {} กล่องจะมีไข่กี่ฟอง",
    "zh": "一个盒子里有 {} 个鸡蛋。{} 个盒子里一共有多少个鸡蛋？",
}


def files() -> SampleFiles:
    return {
        f"mgsm_{language}.tsv": "".join(
            f"{problem.format(eggs, boxes)}\t{eggs * boxes:,}\n" for eggs, boxes in [(12, 7), (30, 45)]
        ).encode()
        for language, problem in PROBLEMS.items()
    }
