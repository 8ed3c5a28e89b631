%! with_output_to(+Output, :Goal): Runs the goal once, with the current output sent where format/3 would send it.
:- meta_predicate(with_output_to(?, ^)).
with_output_to(Output, Goal) :-
    (   '$is_text_sink'(Output)
    ->  setup_call_cleanup(system:'$open_text_sink'(Stream),
                           system:'$capture'(Stream, Goal, Text),
                           system:'$close_if_open'(Stream)),
        format(Output, '~s', [Text])
    ;   format(Output, '', []),
        '$with_output'(Output, Goal)
    ).

'$capture'(Stream, Goal, Text) :-
    '$with_output'(Stream, Goal),
    '$written_text'(Stream, Text).

'$with_output'(Stream, Goal) :-
    current_output(Old),
    setup_call_cleanup(set_output(Stream), once(Goal), system:'$restore_output'(Old)).

'$restore_output'(Stream) :-
    ( is_stream(Stream) -> set_output(Stream) ; set_output(user_output) ).

'$close_if_open'(Stream) :-
    ( is_stream(Stream) -> close(Stream) ; true ).

% The goal of a ~@ leaves no binding.
'$format_after'(Goal, Text, Output, Format, Arguments) :-
    findall(Found, with_output_to(string(Found), Goal), [Text]),
    format(Output, Format, Arguments).

% These two check the value of an option.
'$boolean_option'(Option, Options, Default) :-
    option(Option, Options, Default),
    arg(1, Option, Value),
    must_be(nonvar, Value),
    ( ( Value == true ; Value == false ) -> true ; type_error(bool, Value) ).

'$check_choice'(Domain, Value, Choices) :-
    must_be(atom, Value),
    ( memberchk(Value, Choices) -> true ; domain_error(Domain, Value) ).

% write_term/3, where a hook is offered each subterm, from the top down. One that it writes gives
% way to a variable, with that text as its name.
'$portray'(Stream, Term, Options) :-
    (   acyclic_term(Term)
    ->  (   option(portray_goal(Goal), Options)
        ->  select_option(priority(Priority), Options, Others, 1200),
            Hook = goal(Goal, Others)
        ;   Hook = portray
        ),
        '$portrayed'(Term, Hook, Priority, Shown, Texts, [])
    ;   Shown = Term,
        Texts = []
    ),
    append([numbervars(true)|Options], ['$portrayed'(Texts)], All),
    write_term(Stream, Shown, All).

'$portrayed'(Term, Hook, Priority, Shown, Texts, Rest) :-
    (   var(Term)
    ->  Shown = Term,
        Texts = Rest
    ;   findall(Found, with_output_to(atom(Found), system:'$call_portray'(Hook, Priority, Term)), [Text])
    ->  Texts = [Text=Shown|Rest]
    ;   Term = [Head|Tail]
    ->  Shown = [ShownHead|ShownTail],
        '$portrayed'(Head, Hook, 999, ShownHead, Texts, Later),
        '$portrayed_items'(Tail, Hook, ShownTail, Later, Rest)
    ;   Term =.. [Name|Arguments],
        '$portrayed_items'(Arguments, Hook, ShownArguments, Texts, Rest),
        Shown =.. [Name|ShownArguments]
    ).

'$portrayed_items'(List, Hook, Shown, Texts, Rest) :-
    (   List == []
    ->  Shown = [],
        Texts = Rest
    ;   nonvar(List), List = [Item|Items]
    ->  Shown = [ShownItem|ShownItems],
        '$portrayed'(Item, Hook, 999, ShownItem, Texts, Later),
        '$portrayed_items'(Items, Hook, ShownItems, Later, Rest)
    ;   '$portrayed'(List, Hook, 999, Shown, Texts, Rest)
    ).

'$call_portray'(goal(Goal, Options), Priority, Term) :-
    append(Options, [priority(Priority)], All),
    call(Goal, Term, All).
'$call_portray'(portray, _, Term) :-
    current_predicate(portray/1),
    '$call_hook'(portray(Term)).
'$call_portray'(portray, _, Term) :-
    '$stored_flag'(portray_text, true),
    portray_code_list(Term).

%! stream_position_data(?Field, +Position, ?Value): Field is char_count, line_count, line_position or byte_count.
stream_position_data(char_count, '$stream_position'(Value, _, _, _), Value).
stream_position_data(line_count, '$stream_position'(_, Value, _, _), Value).
stream_position_data(line_position, '$stream_position'(_, _, Value, _), Value).
stream_position_data(byte_count, '$stream_position'(_, _, _, Value), Value).

%! copy_stream_data(+From, +To): Writes the rest of one text stream to another.
copy_stream_data(From, To) :-
    read_string(From, _, Text),
    write(To, Text).

%! ttyflush: Does nothing: no stream is buffered.
ttyflush.

%! prompt(-Old, +New): Gets and sets the prompt, which is never written.
prompt(Old, New) :-
    flag('$prompt', Current, Current),
    ( atom(Current) -> Old = Current ; Old = '|: ' ),
    atom_string(Prompt, New),
    flag('$prompt', _, Prompt).

%! prompt1(+Text): Accepted; no prompt is ever written.
prompt1(_).

%! get_single_char(-Code): Reads a code from user_input.
get_single_char(Code) :-
    get_code(user_input, Code).
