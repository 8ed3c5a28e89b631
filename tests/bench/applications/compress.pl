% Huffman coding and LZW compression of a generated text, with Huffman decoding as a check.
% Exercises sorting, tries, difference lists and long deterministic loops.

top :-
    words(1500, 3, Text),
    huffman_tree(Text, Tree),
    codes(Tree, [], Table, []),
    encode(Text, Table, Bits),
    decode(Bits, Tree, Tree, Decoded),
    Decoded == Text,
    length(Bits, BitCount),
    Text = [First|Rest],
    lzw(Rest, First, nil, 256, Output),
    length(Output, CodeCount),
    BitCount-CodeCount == 36644-1545.

word(0, the). word(1, quick). word(2, server). word(3, answers). word(4, every).
word(5, query). word(6, before). word(7, its). word(8, deadline). word(9, passes). word(10, and).

words(0, _, []) :- !.
words(N, S0, Text) :-
    S is S0 * 48271 mod 2147483647, I is S mod 11,
    word(I, Word), atom_codes(Word, Codes), append(Codes, [32|Rest], Text),
    M is N - 1, words(M, S, Rest).

huffman_tree(Text, Tree) :- msort(Text, [C|Cs]), runs(Cs, C, 1, Counts), keysort(Counts, Queue), grow(Queue, Tree).

runs([], C, N, [N-leaf(C)]).
runs([C|Cs], C, N, Counts) :- !, M is N + 1, runs(Cs, C, M, Counts).
runs([D|Cs], C, N, [N-leaf(C)|Counts]) :- runs(Cs, D, 1, Counts).

grow([_-Tree], Tree) :- !.
grow([N-A, M-B|Queue0], Tree) :- Sum is N + M, place(Queue0, Sum, fork(A, B), Queue), grow(Queue, Tree).

place([M-T|Queue0], N, Tree, [M-T|Queue]) :- M < N, !, place(Queue0, N, Tree, Queue).
place(Queue, N, Tree, [N-Tree|Queue]).

codes(leaf(C), Path, [C-Code|Table], Table) :- reverse(Path, Code).
codes(fork(A, B), Path, Table0, Table) :- codes(A, [0|Path], Table0, Table1), codes(B, [1|Path], Table1, Table).

encode([], _, []).
encode([C|Cs], Table, Bits) :- memberchk(C-Code, Table), append(Code, Rest, Bits), encode(Cs, Table, Rest).

decode(Bits, leaf(C), Root, [C|Cs]) :- !, decode(Bits, Root, Root, Cs).
decode([], _, _, []).
decode([0|Bits], fork(A, _), Root, Cs) :- decode(Bits, A, Root, Cs).
decode([1|Bits], fork(_, B), Root, Cs) :- decode(Bits, B, Root, Cs).

lzw([], Prefix, _, _, [Prefix]).
lzw([C|Cs], Prefix, Dictionary0, Next, Output) :-
    Key is (Prefix * 256 + C) * 40503 mod 16777259,
    (   find(Dictionary0, Key, Code)
    ->  lzw(Cs, Code, Dictionary0, Next, Output)
    ;   put_key(Dictionary0, Key, Next, Dictionary),
        After is Next + 1,
        Output = [Prefix|Rest],
        lzw(Cs, C, Dictionary, After, Rest)
    ).

find(t(_, K, V, _), Key, V) :- Key =:= K.
find(t(L, K, _, _), Key, V) :- Key < K, find(L, Key, V).
find(t(_, K, _, R), Key, V) :- Key > K, find(R, Key, V).

put_key(nil, Key, V, t(nil, Key, V, nil)).
put_key(t(L0, K, W, R), Key, V, t(L, K, W, R)) :- Key < K, put_key(L0, Key, V, L).
put_key(t(L, K, W, R0), Key, V, t(L, K, W, R)) :- Key > K, put_key(R0, Key, V, R).
