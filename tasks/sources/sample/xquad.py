"""One passage with two questions, in each of XQuAD's languages and in its schema."""

from . import SampleFiles

# The passage, a question whose answer is 1912, and another with its answer.
PASSAGES = {
    "ar": ("بُني الجسر عام 1912. وهو مصنوع من الحجر.", "متى بُني الجسر؟", "ممَّ صُنع الجسر؟", "الحجر"),
    "de": ("Die Brücke wurde 1912 gebaut. Sie ist aus Stein.", "Wann wurde sie gebaut?", "Woraus ist sie?", "Stein"),
    "el": ("Η γέφυρα χτίστηκε το 1912. Είναι από πέτρα.", "Πότε χτίστηκε η γέφυρα;", "Από τι είναι;", "πέτρα"),
    "en": ("The bridge was built in 1912. It is made of stone.", "When was it built?", "What is it made of?", "stone"),
    "es": ("El puente se construyó en 1912. Es de piedra.", "¿Cuándo se construyó?", "¿De qué es el puente?", "piedra"),
    "hi": ("यह पुल 1912 में बना था। यह पत्थर का है।", "पुल कब बना था?", "पुल किस चीज़ का है?", "पत्थर"),
    "ro": ("Podul a fost construit în 1912. Este din piatră.", "Când a fost construit?", "Din ce este?", "piatră"),
    "ru": ("Мост построили в 1912 году. Он сделан из камня.", "Когда построили мост?", "Из чего он сделан?", "камня"),
    "th": ("สะพานนี้สร้างขึ้นในปี 1912 และทำจากหิน", "สะพานสร้างขึ้นเมื่อใด", "สะพานทำจากอะไร", "หิน"),
    "tr": ("Köprü 1912 yılında yapıldı. Malzemesi taştır.", "Köprü ne zaman yapıldı?", "Malzemesi nedir?", "taştır"),
    "vi": ("Cây cầu được xây năm 1912. Nó làm bằng đá.", "Cầu được xây khi nào?", "Cầu làm bằng gì?", "đá"),
    "zh": ("这座桥建于1912年，是用石头造的。", "这座桥建于哪一年？", "这座桥是用什么造的？", "石头"),
}


def files() -> SampleFiles:
    return {
        f"xquad.{language}/validation-00000-of-00001.parquet": [
            {
                "id": f"bridge{number}",
                "context": passage,
                "question": question,
                "answers": {"text": [answer], "answer_start": [passage.index(answer)]},
            }
            for number, (question, answer) in enumerate([(when, "1912"), (what, material)])
        ]
        for language, (passage, when, what, material) in PASSAGES.items()
    }
