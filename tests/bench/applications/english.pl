% A grammar of English with agreement and gaps, and a lexicon of some hundreds of words.
% Exercises deep backtracking through many-clause predicates, and building parse trees.

top :-
    findall(N, (sentence(Words), findall(T, phrase(s(T), Words), Ts), length(Ts, N)), Counts),
    Counts == [42, 5, 9, 14, 0, 14].

sentence([the, old, sailor, sees, a, bird, in, the, garden, with, a, lamp, near, the, river, on, the, hill]).
sentence([every, farmer, that, the, doctors, know, gives, a, horse, to, the, child, in, the, village, by, the, lake]).
sentence([the, teachers, believe, that, a, quiet, student, and, the, young, poet, read, the, books, on, the, table, in, the, tower]).
sentence([some, kings, who, follow, the, wolf, that, a, hunter, fears, build, tall, walls, near, the, bridge, with, stones, from, the, forest]).
sentence([the, sailor, see, a, bird]).
sentence([no, clever, baker, says, that, the, queen, thinks, that, the, dogs, in, the, field, chase, cats, and, birds, under, the, tree, by, the, road]).

s(T) --> s(T, none, none).
s(s(NP, VP), G0, G) --> np(NP, Number, G0, G1), vp(VP, Number, G1, G).

np(gap, _, gap, none) --> [].
np(NP, Number, G, G) --> simple_np(First, N), conjunct(First, N, NP, Number).
conjunct(NP, N, NP, N) --> [].
conjunct(First, _, and(First, Rest), plural) --> [and], np(Rest, _, none, none).

simple_np(np(D, N, Ms), Number) --> [D], { determiner(D, Number) }, nominal(N, Number), modifiers(Ms, Number).
simple_np(np(N, Ms), plural) --> nominal(N, plural), modifiers(Ms, plural).

nominal(n(W), singular) --> [W], { noun(W, _) }.
nominal(n(S), plural) --> [W], { noun(S, W) }.
nominal(adj(A, N), Number) --> [A], { adjective(A) }, nominal(N, Number).

modifiers([], _) --> [].
modifiers([PP|Ms], Number) --> pp(PP), modifiers(Ms, Number).
modifiers([rel(VP)], Number) --> relative, vp(VP, Number, none, none).
modifiers([rel(NP, VP)], _) --> relative, np(NP, N, none, none), vp(VP, N, gap, none).

relative --> [that].
relative --> [who].

pp(pp(P, NP)) --> [P], { preposition(P) }, np(NP, _, none, none).

vp(vp(V, Cs, As), Number, G0, G) --> verb_form(V, Number, Frame), complements(Frame, Cs, G0, G), adjuncts(As).

verb_form(V, singular, Frame) --> [W], { verb(V, W, Frame) }.
verb_form(V, plural, Frame) --> [V], { verb(V, _, Frame) }.

complements(none, [], G, G) --> [].
complements(object, [NP], G0, G) --> np(NP, _, G0, G).
complements(two, [A, B], G0, G) --> np(A, _, G0, G1), [to], np(B, _, G1, G).
complements(clause, [S], G0, G) --> [that], s(S, G0, G).

adjuncts([]) --> [].
adjuncts([PP|As]) --> pp(PP), adjuncts(As).

determiner(the, _).
determiner(a, singular).
determiner(every, singular).
determiner(no, _).
determiner(some, plural).

preposition(in).
preposition(on).
preposition(with).
preposition(near).
preposition(by).
preposition(from).
preposition(under).
preposition(over).
preposition(behind).
preposition(beside).
preposition(across).
preposition(towards).

adjective(old).
adjective(young).
adjective(quiet).
adjective(clever).
adjective(tall).
adjective(short).
adjective(red).
adjective(green).
adjective(blue).
adjective(dark).
adjective(bright).
adjective(cold).
adjective(warm).
adjective(rich).
adjective(poor).
adjective(brave).
adjective(proud).
adjective(tired).
adjective(hungry).
adjective(gentle).
adjective(wild).
adjective(narrow).
adjective(wide).
adjective(heavy).
adjective(light).
adjective(empty).
adjective(full).
adjective(strange).
adjective(plain).
adjective(kind).
adjective(cruel).
adjective(swift).
adjective(slow).
adjective(loud).
adjective(small).
adjective(large).
adjective(ancient).
adjective(modern).
adjective(honest).
adjective(idle).

noun(sailor, sailors).
noun(bird, birds).
noun(garden, gardens).
noun(lamp, lamps).
noun(river, rivers).
noun(hill, hills).
noun(farmer, farmers).
noun(doctor, doctors).
noun(horse, horses).
noun(child, children).
noun(village, villages).
noun(lake, lakes).
noun(teacher, teachers).
noun(student, students).
noun(poet, poets).
noun(book, books).
noun(table, tables).
noun(tower, towers).
noun(king, kings).
noun(wolf, wolves).
noun(hunter, hunters).
noun(wall, walls).
noun(bridge, bridges).
noun(stone, stones).
noun(forest, forests).
noun(baker, bakers).
noun(queen, queens).
noun(dog, dogs).
noun(field, fields).
noun(cat, cats).
noun(tree, trees).
noun(road, roads).
noun(mouse, mice).
noun(woman, women).
noun(knife, knives).
noun(apple, apples).
noun(barn, barns).
noun(basket, baskets).
noun(bell, bells).
noun(boat, boats).
noun(bottle, bottles).
noun(candle, candles).
noun(castle, castles).
noun(chair, chairs).
noun(cloud, clouds).
noun(coat, coats).
noun(coin, coins).
noun(cook, cooks).
noun(crow, crows).
noun(cup, cups).
noun(door, doors).
noun(drum, drums).
noun(eagle, eagles).
noun(engine, engines).
noun(flag, flags).
noun(flower, flowers).
noun(gate, gates).
noun(goat, goats).
noun(hammer, hammers).
noun(harbour, harbours).
noun(hat, hats).
noun(island, islands).
noun(judge, judges).
noun(key, keys).
noun(kitchen, kitchens).
noun(ladder, ladders).
noun(letter, letters).
noun(lion, lions).
noun(map, maps).
noun(market, markets).
noun(meadow, meadows).
noun(miller, millers).
noun(mirror, mirrors).
noun(monk, monks).
noun(mountain, mountains).
noun(needle, needles).
noun(nurse, nurses).
noun(oven, ovens).
noun(owl, owls).
noun(painter, painters).
noun(path, paths).
noun(pilot, pilots).
noun(pond, ponds).
noun(rabbit, rabbits).
noun(ring, rings).
noun(roof, roofs).
noun(rope, ropes).
noun(sack, sacks).
noun(scholar, scholars).
noun(ship, ships).
noun(shop, shops).
noun(singer, singers).
noun(snake, snakes).
noun(soldier, soldiers).
noun(song, songs).
noun(spoon, spoons).
noun(star, stars).
noun(street, streets).
noun(sword, swords).
noun(tailor, tailors).
noun(tent, tents).
noun(tiger, tigers).
noun(town, towns).
noun(train, trains).
noun(valley, valleys).
noun(wagon, wagons).
noun(weaver, weavers).
noun(well, wells).
noun(wheel, wheels).
noun(window, windows).
noun(writer, writers).
noun(yard, yards).

verb(sleep, sleeps, none).
verb(sing, sings, none).
verb(walk, walks, none).
verb(arrive, arrives, none).
verb(smile, smiles, none).
verb(wait, waits, none).
verb(laugh, laughs, none).
verb(swim, swims, none).
verb(work, works, none).
verb(read, reads, none).
verb(see, sees, object).
verb(know, knows, object).
verb(read, reads, object).
verb(follow, follows, object).
verb(fear, fears, object).
verb(build, builds, object).
verb(chase, chases, object).
verb(find, finds, object).
verb(like, likes, object).
verb(keep, keeps, object).
verb(paint, paints, object).
verb(open, opens, object).
verb(break, breaks, object).
verb(lift, lifts, object).
verb(help, helps, object).
verb(meet, meets, object).
verb(hear, hears, object).
verb(visit, visits, object).
verb(want, wants, object).
verb(hide, hides, object).
verb(give, gives, two).
verb(send, sends, two).
verb(show, shows, two).
verb(bring, brings, two).
verb(sell, sells, two).
verb(lend, lends, two).
verb(read, reads, two).
verb(offer, offers, two).
verb(believe, believes, clause).
verb(say, says, clause).
verb(think, thinks, clause).
verb(know, knows, clause).
verb(hear, hears, clause).
verb(hope, hopes, clause).
verb(fear, fears, clause).
verb(see, sees, clause).
