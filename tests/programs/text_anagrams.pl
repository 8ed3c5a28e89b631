% Grouping words by their letters.
word(listen). word(silent). word(enlist). word(google). word(tinsel).
word(stop). word(pots). word('Tops'). word(level). word('Noon').

key(Word, Key) :- downcase_atom(Word, L), atom_chars(L, Cs), msort(Cs, S), atom_chars(Key, S).

palindrome(Word) :- upcase_atom(Word, U), atom_codes(U, Cs), reverse(Cs, Cs).

main :-
    findall(W, word(W), Words),
    map_list_to_pairs(key, Words, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    forall(member(_-[A, B|T], Groups), (writeq([A, B|T]), nl)),
    include(palindrome, Words, Ps), writeq(Ps), nl,
    transpose_pairs(Pairs, [First|_]), writeq(First), nl,
    map_list_to_pairs(atom_length, Words, ByLength),
    sort(1, @>=, ByLength, Longest), pairs_values(Longest, Values), writeq(Values), nl,
    sort(1, @<, ByLength, OneEach), writeq(OneEach), nl.
:- initialization(main).
