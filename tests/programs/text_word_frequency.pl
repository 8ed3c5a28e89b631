% The commonest words of a text.
text("It was the best of times, it was the worst of times; it was the age of wisdom,
      it was the age of foolishness.").

words(Text, Words) :-
    string_lower(Text, Lower),
    split_string(Lower, " \n", " \n,;.", Parts),
    exclude(==(""), Parts, Words).

by_count(Order, W1-N1, W2-N2) :- compare(Order, N2-W1, N1-W2).

main :-
    text(T), words(T, Words),
    msort(Words, Sorted), clumped(Sorted, Counts),
    predsort(by_count, Counts, Ranked),
    forall(limit(6, member(W-N, Ranked)), format("~w~`.t~12|~*c ~d~n", [W, N, 0'*, N])),
    maplist(string_length, Words, Lengths), sum_list(Lengths, Sum), length(Words, Count),
    Mean is Sum / Count, format("mean length ~3f~n", Mean),
    max_member(Last, Words), print(Last), nl.
:- initialization(main).
