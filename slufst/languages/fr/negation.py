"""How French negates and corrects."""

from slufst.languages.negation import Negation

NEGATION = Negation(
    negators="""
        pas, jamais, non pas, hors de question, pas question, pas la peine, inutile, plus besoin, nulle part, rien
    """,
    exclusions="""
        sans, sauf, ni, excepté, hormis, à part, autre que, ailleurs que, ailleurs qu', tout sauf, en dehors de,
        éviter, évitez, allergique, loin de, loin du, loin des, loin d', laissez tomber, déteste,
        enlevez, enlever, enlève, supprimez, supprimer, ôtez, se passer, me passer, nous passer
    """,
    determiners="aucun, aucune",
    replacements="au lieu de, au lieu d', au lieu du, plutôt que, plutôt qu', à la place de, à la place du",
    corrections="""
        pardon, enfin, plutôt, ou plutôt, je veux dire, je voulais dire, en fait, excusez-moi, désolé, désolée,
        attendez, oups, je me trompe, je me suis trompé, je me suis trompée, je corrige, finalement, disons
    """,
    refusals="non",
    idioms="""
        pourquoi pas, ou pas, n'est-ce pas, pas mal, pas seulement, pas de problème, pas de souci, pas de soucis,
        aucun problème, aucun souci, sans problème, sans souci, sans doute, sans faute, pas grave, pas loin de,
        pas loin du, pas trop loin de, pas trop loin du, si jamais, de rien, rien que, rien qu'
    """,
    wishes="""
        veux, veut, voulons, voulais, voudrais, voudrions, souhaite, souhaitons, désire, désirons, besoin, envie,
        faut, aime, aimons, aimerais, tiens, tenons, peux, peut, pouvons, pourrai, pourrons, vais, va, allons, compte,
        comptons, ai, a, avons, aurai, aurons, aura, suis, est, sommes, sera, serai, serons, dit, demandé, être, avoir,
        nécessaire, utile, possible, intéresse, intéressé, intéressée, convient, arrange, pense, crois,
        préfère, préférons, préférerais, préférerait, préférerions
    """,
    verbs="""
        prends, prend, prenons, prendre, prendrai, prendra, prendrons, commandé, mets, mettez, mettre, payer, dépenser,
        mange, aller, viens, venir, viendrai, viendrons, ajoute, ajoutez
    """,
    hedges="sûr, sûre, sûrs, certain, certaine, sais, sait, savons, décidé, souviens, rappelle, idée",
    stops="""
        marche, marchent, fonctionne, fonctionnent, trouve, trouvons, trouvé, vois, entends, entendu, comprends,
        reçu, oubliez, oublie, oublier, inquiétez, dérange, arrive pas à, hésitez
    """,
    adverbs="vraiment, surtout, du tout, absolument, tout à fait, trop, très, encore, forcément, tellement, non plus",
    articles="un, une, des, du, de, d', le, la, l', les, mon, ma, mes, notre, nos, votre, ce, cet, cette, ces",
    alternatives="ou, ni",
    additions="et",
    inclusions="avec, ajoutez, ajoute",
    breaks="""
        mais, par contre, en revanche, cependant, parce que, parce qu', car, puisque, donc, si, quand, juste,
        seulement, simplement, puis, je, j', on, il, c'est, merci, mais aussi, mais également
    """,
    subjects="vous, tu, il, elle",
    opposites=(("oui", "non"), ("plus de", "moins de"), ("supérieur à", "inférieur à"), ("après", "avant")),
    particles="ne, n'",
    completions="plus, guère, point",
    rejections="""
        est inutile, sont inutiles, c'est inutile, superflu, superflue, impossible, exclu, exclue, trop cher,
        trop chère, trop loin, trop tard, trop tôt, c'est trop, s'en fiche,
        m'en fiche, s'en passer, m'en passer, une erreur
    """,
    withdrawals="""
        oubliez ça, laisse tomber, annulez, annuler, annule, arrêtez, stoppez, changé d'avis, retirez, retirer le,
        retirer la, retirer les, remplacez, remplacer, échangez, échanger, ignorez, désisté, désistée
    """,
    contrasts="mais, cette fois, maintenant, ou alors, ou bien",
    inquiries="""
        ai-je, est-ce que j'ai, as-tu, est-ce que tu as, avez-vous, est-ce que vous avez, pourquoi vous avez,
        pourquoi tu as, qui a, dois-je, est-ce que je dois, que se passe-t-il si, j'ai déjà, on a déjà, nous avons déjà
    """,
    preferences="préfère, préférons, préférerais, préférerait, préférerions, mieux, plutôt",
    comparisons="que, qu'",
    prepositions="à, au, aux",
    follows_verb=True,
)
