%! random(-Float): Above 0.0 and below 1.0.
random(Float) :- Float is random_float.

%! random_between(+Low, +High, -Integer): From Low to High; fails if High is less.
random_between(Low, High, Integer) :-
    (   integer(Low), integer(High) -> true ; must_be(integer, Low), must_be(integer, High) ),
    Low =< High,
    Integer is Low + random(High - Low + 1).

%! random(+Low, +High, -Number): From Low up to but not including High; an integer if both are.
random(Low, High, Number) :-
    (   integer(Low), integer(High)
    ->  Number is Low + random(High - Low)
    ;   must_be(number, Low),
        must_be(number, High),
        Number is Low + (High - Low) * random_float
    ).

%! maybe: Succeeds half of the time.
maybe :- random(2) =:= 0.

%! maybe(+Probability): Succeeds with that probability.
maybe(Probability) :- must_be(between(0.0, 1.0), Probability), random_float < Probability.

%! maybe(+K, +N): Succeeds K times in N.
maybe(K, N) :- must_be(nonneg, K), must_be(nonneg, N), random(N) < K.

%! random_perm2(?A, ?B, ?X, ?Y): X and Y are A and B in a random order.
random_perm2(A, B, X, Y) :- ( maybe -> X-Y = A-B ; X-Y = B-A ).

%! random_member(-Item, +List): A random item; fails on [].
random_member(Item, List) :- random_index(List, Index), nth0(Index, List, Item).

random_index(List, Index) :-
    must_be_list(List),
    length(List, Length),
    Length > 0,
    Index is random(Length).

%! random_select(?Item, ?List, ?Rest): Takes a random item out of List, or puts Item at a random place in Rest.
random_select(Item, List, Rest) :-
    (   is_list(List) -> random_index(List, Index) ; random_index([Item|Rest], Index) ),
    nth0(Index, List, Item, Rest).

%! random_permutation(?List, ?Shuffled): The items in a random order.
random_permutation(List, Shuffled) :-
    (   \+ is_list(List), is_list(Shuffled) -> shuffle(Shuffled, List) ; shuffle(List, Shuffled) ).

shuffle(List, Shuffled) :-
    must_be_list(List),
    map_list_to_pairs(system:random_key, List, Pairs),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Shuffled).

random_key(_, Key) :- Key is random(1 << 48).

%! random_subseq(?List, ?Chosen, ?Rest): Divides List at random, or interleaves Chosen and Rest at random.
random_subseq(List, Chosen, Rest) :-
    (   is_list(List)
    ->  partition(system:random_choice, List, Chosen0, Rest0), Chosen = Chosen0, Rest = Rest0
    ;   must_be_list(Chosen),
        must_be_list(Rest),
        length(Chosen, K),
        length(Rest, Others),
        N is K + Others,
        interleave(K, N, Chosen, Rest, List)
    ).

random_choice(_) :- maybe.

interleave(K, N, Xs, Ys, List) :-
    (   N =:= 0 -> List = []
    ;   Left is N - 1,
        List = [Item|Rest],
        (   random(N) < K
        ->  Xs = [Item|Xs1], K1 is K - 1, interleave(K1, Left, Xs1, Ys, Rest)
        ;   Ys = [Item|Ys1], interleave(K, Left, Xs, Ys1, Rest)
        )
    ).

%! random_numlist(+Probability, +Low, +High, -List): Each integer from Low to High, with that probability.
random_numlist(Probability, Low, High, List) :-
    findall(N, ( between(Low, High, N), maybe(Probability) ), List).

%! randset(+K, +N, -Set): K distinct integers from 1 to N, in order.
randset(K, N, Set) :-
    must_be(nonneg, K),
    must_be(integer, N),
    K =< N,
    First is N - K + 1,
    sample_up_to(First, N, t, Chosen),
    assoc_to_keys(Chosen, Set).

% Floyd's method, which takes K steps however large N is.
sample_up_to(Top, N, Chosen0, Chosen) :-
    (   Top > N -> Chosen = Chosen0
    ;   Draw is random(Top) + 1,
        ( get_assoc(Draw, Chosen0, _) -> New = Top ; New = Draw ),
        put_assoc(New, Chosen0, true, Chosen1),
        Next is Top + 1,
        sample_up_to(Next, N, Chosen1, Chosen)
    ).

%! randseq(+K, +N, -List): randset/3 in a random order.
randseq(K, N, List) :- randset(K, N, Set), shuffle(Set, List).

%! getrand(-State): A state from which setrand/1 repeats the numbers that follow.
getrand(State) :- Seed is random(1 << 60), set_random(seed(Seed)), State = Seed.

%! setrand(+State): Goes back to a state from getrand/1.
setrand(State) :- set_random(seed(State)).
