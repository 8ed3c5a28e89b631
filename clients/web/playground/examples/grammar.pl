% A grammar both parses and generates. Who has the telescope?
% Each parse of the sentence is a solution.
sentence(s(Subject, Action)) -->
    noun_phrase(Subject),
    verb_phrase(Action).

noun_phrase(Noun) -->
    article, noun(Noun).
noun_phrase(having(Noun, Thing)) -->
    article, noun(Noun), [with], noun_phrase(Thing).
noun_phrase(Name) -->
    one_of([ann, bob], Name).

verb_phrase(does(Verb, Object)) -->
    verb(Verb), noun_phrase(Object).
verb_phrase(using(does(Verb, Object), Tool)) -->
    verb(Verb), noun_phrase(Object), [with], noun_phrase(Tool).

article --> one_of([the, a], _).
noun(Noun) --> one_of([cat, dog, telescope], Noun).
verb(Verb) --> one_of([sees, chases], Verb).

one_of(Words, Word) --> [Word], { member(Word, Words) }.
