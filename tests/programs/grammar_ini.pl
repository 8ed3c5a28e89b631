% A configuration file, read a line at a time from a string.
text("; settings\n[server]\nhost = example.org\nport=8080\n\n[limits]\n  ratio = 0.75  \nname = a=b\n").

read_lines(In, Lines) :-
    read_line_to_string(In, Line),
    ( Line == end_of_file -> Lines = [] ; Lines = [Line|Rest], read_lines(In, Rest) ).

line(Raw, S0-Es0, S-Es) :-
    split_string(Raw, "", " \t", [Line]),
    (   ( Line == "" ; string_code(1, Line, 0';) ) -> S = S0, Es = Es0
    ;   string_concat("[", Tail, Line) -> sub_atom(Tail, 0, _, 1, S), Es = Es0
    ;   once(sub_string(Line, B, _, A, "=")),
        sub_string(Line, 0, B, _, K0), sub_string(Line, _, A, 0, V0),
        normalize_space(atom(K), K0), normalize_space(string(V1), V0),
        ( number_string(V, V1) -> true ; V = V1 ),
        S = S0, Es0 = [S:K=V|Es]
    ).

main :-
    text(T),
    setup_call_cleanup(open_string(T, In), read_lines(In, Lines), close(In)),
    foldl(line, Lines, none-Entries, _-[]),
    forall(member(E, Entries), portray_clause(E)).
:- initialization(main).
