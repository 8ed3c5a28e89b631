%! phrase_from_file(:Body, +File): Parses a whole file's codes.
phrase_from_file(Body, File) :- phrase_from_file(Body, File, []).

%! phrase_from_file(:Body, +File, +Options): The same, with the options of open/4.
phrase_from_file(Body, File, Options) :-
    setup_call_cleanup(open(File, read, Stream, Options),
                       system:stream_to_lazy_list(Stream, Codes),
                       close(Stream)),
    phrase(Body, Codes).

%! phrase_from_stream(:Body, +Stream): Parses the rest of a stream.
phrase_from_stream(Body, Stream) :- stream_to_lazy_list(Stream, Codes), phrase(Body, Codes).

%! stream_to_lazy_list(+Stream, -Codes): The rest of a stream's codes or bytes, read at once: it is in memory already.
stream_to_lazy_list(Stream, Codes) :-
    (   stream_property(Stream, type(binary))
    ->  read_pending_codes(Stream, Codes, Tail),
        ( Codes == [] -> true ; stream_to_lazy_list(Stream, Tail) )
    ;   read_stream_to_codes(Stream, Codes)
    ).

%! syntax_error(+What)//: Raises a syntax error.
syntax_error(What) --> { syntax_error(What) }.
