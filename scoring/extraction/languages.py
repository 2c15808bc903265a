"""The few words of the major languages that tell where an answer stands, or change it. Each constant is a pattern."""

# Scripts in which a word needs no space beside it.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

_SPACED_ANSWER = (
    "(?:end)?antwort|endergebnis|antwoord|respuesta|resposta|risposta|r[ée]ponse|r[ăa]spuns(?:ul)?|odpowiedź|odpověď"
    "|svar(?:et)?|vastaus|válasz|cevap|cevabı|yanıt|jawaban(?:nya)?|jawapan(?:nya)?|đáp án|đáp số|trả lời|jibu|sagot"
    "|απάντηση"
)
# In these, the answer may follow the word with no verb between them.
_VERBLESS_ANSWER = (
    "ответ|відповідь|cevap|yanıt|jawabannya|đáp án|उत्तर|जवाब|উত্তর|సమాధానం|జవాబు|பதில்|விடை|ال[إا]جابة|[إا]جابة|الجواب"
    "|جواب|پاسخ|ה?תשובה"
)
_UNSPACED_ANSWER = "答案|答え|正解|解答|回答|정답|답변|(?<![가-힣])답|คำตอบ"
_WORD = rf"(?:(?<!\w)(?:{_SPACED_ANSWER}|{_VERBLESS_ANSWER})|{_UNSPACED_ANSWER})"
_FINAL = (
    r"(?: ?(?:final[ea]?|finală|corr?ec?t[aeă]|corretta|esatta|definitiva|akhir|(?:yang )?benar|cuối cùng|đúng|sahihi"
    r"|la mwisho|końcowa|النهائية?|الصحيحة?|نهایی|صحیح|הנכונה|הסופית|สุดท้าย|ที่ถูกต้อง|选项))?"
)
_IS = (
    "ist|lautet|is|es|sería|será|é|è|est|serait|este|to|brzmi|je|är|er|on|adalah|ialah|là|ni|ay|είναι|это|будет"
    "|है|হলো?|হচ্ছে|هي|هو|היא"
)
_THEREFORE = "also|daher|somit|donc|entonces|quindi|dunque|portanto|dus"

OPTION = (
    "option|opci[óo]n|op[çc][ãa]o|opzione|optie|opcja|alternativa|seçenek|pilihan|вариант|варіант|विकल्प|الخيار"
    "|letra|lettre|lettera|buchstabe|选项|選項|選択肢|선택지|보기|ตัวเลือก|ข้อ"
)
# "Antwort" in "Antwort: B".
ANSWER_LABEL = rf"(?:{_WORD}{_FINAL}|(?<![{UNSPACED}])(?:答|ตอบ))"
# "Antwort ist" in "Die Antwort ist B".
ANSWER_IS = (
    rf"{_WORD}{_FINAL}(?: (?:{_IS})(?![\w\u0900-\u09ff])(?: (?:{_THEREFORE})\b)?| [-–—](?= ))"
    rf"|(?:{_UNSPACED_ANSWER}){_FINAL} ?(?:(?:应该|应|就|應該|應)?[是为為选選]|は、?|[은는]|คือ)"
    rf"|(?:(?<!\w)(?:{_VERBLESS_ANSWER})|{_UNSPACED_ANSWER}|ตอบ|(?:故|所以|因此|应|應)[选選][择擇]?){_FINAL}"
    rf"(?= ?(?:(?:{OPTION}) ?)?[*(（$]{{0,3}}(?:-?\d|(?-i:[A-Z])(?![a-z])))"
)
# What closes such a sentence in a language that puts the verb last.
CLOSING_VERB = r"(?:입니다|이다|예요|이에요|です|である|になります|となります| है| हैं| होगा|ครับ|ค่ะ)"

# These head an answer, but also a step on the way to it, or the whole working.
RESULT = (
    "result(?:ado|at|aat)?|résultat|risultato|ergebnis|wynik|sonuç|hasil|kết quả|результат|итого?|结果|結果|결과"
    "|solution|solución|solução|soluzione|lösung"
)
CHECK = (
    "(?:double-)?check|verif(?:y|ica(?:tion|ción|ção)?)|vérification|probe|kontrolle|überprüfung|comprobación"
    "|проверка|验算|检验|验证|検算|검산"
)
EXPLANATION = (
    "explanation|reason(?:ing)?|erklärung|begründung|rechnung|explicación|explicação|explication|spiegazione"
    "|объяснение|пояснение|解释|解析|説明|解説|설명"
)

ARTICLE = "die|la|el|le|l'|il|lo|de|(?-i:a)(?= [a-z])"
QUESTION = (
    "question|problem|exercise|frage|aufgabe|pregunta|problema|problème|pergunta|questão|domanda|vraag|pytanie"
    "|ejercicio|exerc[ií]cio|exercice|esercizio|下一题|第\\d{1,3}[题題問]"
    "|întrebare|soru|pertanyaan|soal|câu hỏi|swali|ερώτηση|вопрос|задача|питання|प्रश्न|सवाल|প্রশ্ন|ప్రశ్న|கேள்வி"
    "|(?:ال)?سؤال|שאלה|โจทย์|คำถาม|问题|問題|题目|質問|问|問|질문|문제"
)
OR = (
    r"(?<!\w)(?:and/or|or|oder|ou|o|oppure|of(?= [A-Z]\b)|lub|albo|nebo|sau|veya|atau|hoặc|или|або|ή"
    r"|या|বা|أو|یا)(?!\w)|或者?|还是|または|か|또는|혹은|หรือ"
)
# Words that offer a second answer in doubt.
ALTERNATIVE = (
    rf"(?:(?:{OR}),? )?(?:\b(?:maybe|possibly|perhaps|potentially|alternative(?:ly)?|otherwise|if not|failing that"
    r"|less likely|unless it(?:'s| is)"
    r"|(?:it |the answer )?(?:could|might|may) (?:(?:also|well|equally|just as well|possibly|instead) )?be"
    r"|(?:second|other|backup) (?:guess|choice)(?: is| would be)?|vielleicht|eventuell|quizás?|tal vez|peut-être|talvez"
    r"|forse|возможно|может быть)\b(?: (?:even|also|it(?:'s| is)))?|也许是?|或许是?|也可能是)"
    rf"|(?:{OR}) (?:else|even|equally|probably|it(?:'s| is))\b"
)
CONFIDENCE = "confidence|certainty|konfidenz|confianza|confiance|confiança|уверенность|置信度|信頼度"
AND = r"(?<!\w)(?:and|und|et|y|e|en|ve|dan|và|și|и|και|और|এবং|و)(?!\w)|[和与與及と와과、，]|และ"
IF = r"\b(?:wenn|falls|si|se|если|якщо|jika|nếu|eğer)\b|如果|假设|假如|もし|만약|अगर|यदि|ถ้า"
# Words that deny what follows them, and those that deny what they follow.
NOT_BEFORE = (
    r"(?<!\w)(?:(?:can)?not|nicht|niet|no (?:es|son)|não(?: é| são)?|non(?: è| sono)?|pas|nie|nu este|bukan"
    r"|không phải(?: là)?"
    r"|не|δεν είναι|ليست?)(?!\w)|n't|不是|不等于|并非|不选|ไม่ใช่"
)
NOT_AFTER = (
    r"(?:で|じゃ)は?(?:ない|ありません)|[이가은는] ?아[니닙닌]|(?<!\w)(?:değil|नहीं|নয়|కాదు|نیست)|是错|不对|不正确|错误"
    r"|は(?:誤|間違|不正解)|[은는] (?:틀|오답)"
)
# Words that make a bound of the number after them, and of the number before them.
BOUND_BEFORE = (
    r"\b(?:(?:more|less|greater|fewer) than|(?:mehr|weniger|größer|kleiner) als|(?:más|mais|menos|plus|moins) de"
    r"|(?:più|meno) di|(?:lebih|kurang) dari|больше|меньше|более|менее)|[大小多少]于|超过"
)
BOUND_AFTER = (
    r"or (?:more|less|fewer)\b|oder (?:mehr|weniger)|o (?:más|menos)"
    r"|以[上下](?![是就为のよ])|未満|이상|이하|미만|多\W*$"
)
AND_A_HALF = r" (?:and a half|y medi[ao]|et demie?|e mei[ao]|e mezz[ao]|с половиной)\b|[个個時点]?半(?![径徑圆円])"
# Words that approve of an option, or choose it.
RIGHT = (
    r"(?<!\w)(?:richtig|lösung|wähle|corr?ec?t[aeo]\b|corrett[ao]|correct:|elijo|choisis|juiste|poprawn|правильн|верн"
    r"|выбира|doğru|benar|đúng|chọn|सही|সঠিক|الصحيح)|正确|正確|正しい|[选選](?![项項])|옳은|ถูกต้อง"
)
WRONG = r"(?<!\w)(?:falsch|incorrect[aeo]|errad[ao]|fausse|faux|sbagliat[ao]|неверн?|неправильн|yanlış|salah|गलत)"
