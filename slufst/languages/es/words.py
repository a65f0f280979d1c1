"""The small words of Spanish."""

from slufst.languages.word_classes import WordClasses, word_set

WORDS = WordClasses(
    hesitations=word_set("eh ehh ehm em emm hm hmm mm mmm"),
    negators=word_set("no ni nunca jamás tampoco sin excepto salvo ningún ninguna ninguno nada"),
    function_words=word_set("""
        el la los las lo un una unos unas este esta estos estas ese esa esos esas mi mis tu tus su sus nuestro nuestra
        a al de del en por con y e pues entonces también que
        yo me mí tú te ti él ella usted ustedes nosotros nos se le les
        soy es son estoy está están he has ha hemos han hay puedo puedes puede podría podrías voy va vamos
        favor gracias hola bueno oye mira vale
    """),
)
