%! print_message(+Kind, +Message): Adds the message to the query's warnings, unless Kind is silent or message_hook/3 takes it.
print_message(Kind, Message) :-
    must_be(nonvar, Kind),
    '$message_lines'(Message, Lines),
    (   current_predicate(message_hook/3),
        \+ \+ '$call_hook'(message_hook(Message, Kind, Lines))
    ->  true
    ;   ( Kind == silent ; ( Kind == informational ; Kind == banner ), '$stored_flag'(verbose, silent) )
    ->  true
    ;   with_output_to(string(Text), system:print_message_lines(current_output, kind(Kind), Lines)),
        split_string(Text, "", "\n", [Trimmed]),
        '$add_warning'(Trimmed)
    ).

'$call_hook'(Goal) :-
    call(Goal).

'$message_lines'(Message, Lines) :-
    (   var(Message)
    ->  Lines = ['Unknown message: ~p'-[Message]]
    ;   current_predicate(message/3),
        '$call_hook'(message(Message, Lines, []))
    ->  true
    ;   Message = format(Format, Arguments)
    ->  Lines = [Format-Arguments]
    ;   Message = error(_, _)
    ->  '$exception_text'(Message, Text),
        Lines = ['~s'-[Text]]
    ;   Lines = ['Unknown message: ~p'-[Message]]
    ).

%! message_to_codes(+Kind, +Message, -Codes): The text of a message, without its prefix.
message_to_codes(_, Message, Codes) :-
    message_to_string(Message, String),
    string_codes(String, Codes).

%! message_to_string(+Message, -String): The text of a message, without its prefix.
message_to_string(Message, String) :-
    '$message_lines'(Message, Lines),
    with_output_to(string(String), system:'$message_parts'(Lines, current_output, '')).

%! print_message_lines(+Stream, +Prefix, +Lines): Writes Format-Arguments, text and nl items; Prefix is a format or kind(Kind).
print_message_lines(Stream, Given, Lines) :-
    must_be(list, Lines),
    '$message_prefix'(Given, Prefix),
    (   Lines = [First|_], First == at_same_line
    ->  true
    ;   format(Stream, '~N~@', [system:format(Prefix)])
    ),
    '$message_parts'(Lines, Stream, Prefix),
    ( last(Lines, Last), Last == flush -> true ; nl(Stream) ).

'$message_prefix'(Given, Prefix) :-
    (   Given = kind(Kind)
    ->  ( '$kind_prefix'(Kind, Prefix) -> true ; Prefix = '' )
    ;   Prefix = Given
    ).

'$kind_prefix'(error, 'ERROR: ').
'$kind_prefix'(warning, 'Warning: ').
'$kind_prefix'(informational, '% ').
'$kind_prefix'(information, '% ').
'$kind_prefix'(debug(_), '% ').

'$message_parts'([], _, _).
'$message_parts'([Part|Parts], Stream, Prefix) :-
    (   Part == nl
    ->  nl(Stream),
        format(Stream, Prefix, [])
    ;   ( Part == flush ; Part == at_same_line )
    ->  true
    ;   ( Part = Format-Arguments ; Part = ansi(_, Format, Arguments) )
    ->  format(Stream, Format, Arguments)
    ;   format(Stream, Part, [])
    ),
    '$message_parts'(Parts, Stream, Prefix).

%! ansi_format(+Attributes, +Format, +Arguments): format/2: the output has no colours.
ansi_format(_, Format, Arguments) :-
    format(Format, Arguments).
