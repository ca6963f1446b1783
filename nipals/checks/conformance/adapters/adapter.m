% Connects plsregress, in Octave or MATLAB, to the nipals conformance kit (protocol 1).
%
%     nipals conform --command "octave-cli --quiet adapter.m"
%
% It is tested in Octave. It keeps to what MATLAB documents too, but it has not been run there.
% To test another implementation, change the lines between the two rules, and nothing else.
% It defines no functions, as Octave and MATLAB want those of a script at opposite ends.

is_octave = exist('OCTAVE_VERSION', 'builtin') > 0;
if is_octave
  pkg('load', 'statistics');
end

while true
  try
    line = input('', 's');  % fgetl(stdin) would wait for the next line
  catch
    break;  % the input has ended
  end
  if isempty(line)
    break;
  end

  % sscanf reads every digit, which Octave's jsondecode does not.
  request = struct();
  for name = {'id', 'n_components', 'X', 'Y', 'X_new'}
    from = strfind(line, ['"' name{1} '":']);
    text = strtok(line(from(1) + numel(name{1}) + 3:end), '"');
    height = max(1, sum(text == '[') - 1);
    text(ismember(text, '[],}')) = ' ';
    request.(name{1}) = reshape(sscanf(strrep(text, 'null', 'NaN'), '%f'), [], height)';
  end

  try
    % ---- Set the fields of `result`: any of the kit's keys, each as a matrix.
    X = request.X;
    Y = request.Y;
    result = struct();
    [result.P, result.C, result.T, result.U, beta, ~] = plsregress(X, Y, request.n_components);
    result.coef = beta(end - size(X, 2) + 1:end, :);
    if size(beta, 1) > size(X, 2)  % older versions of Octave's statistics give no intercept
      result.intercept = beta(1, :);
      result.predict = [ones(size(request.X_new, 1), 1), request.X_new] * beta;
    else
      [~, ~, ~, ~, ~, result.fitted] = plsregress(X, Y, request.n_components);
    end
    % ----

    reply = '';
    for name = fieldnames(result)'
      values = result.(name{1});
      if ~isreal(values)
        error('adapter:complex', '%s has complex numbers', name{1});
      end
      row = ['[' strjoin(repmat({'%.17g'}, 1, size(values, 2)), ',') '],'];
      text = regexprep(sprintf(row, values'), '-?(NaN|NA|Inf)', 'null');
      reply = [reply sprintf(',"%s":[%s]', name{1}, text(1:end - 1))];
    end
  catch problem
    % A library that refuses on purpose gives its own name, in the message or as an identifier.
    own_identifier = ~isempty(regexp(problem.identifier, '^(?!Octave:|MATLAB:|adapter:).', 'once'));
    own_message = ~isempty(problem.stack) && startsWith(problem.message, [problem.stack(1).name ':']);
    kinds = {'error', 'refused'};
    reply = sprintf(',"%s":%s', kinds{1 + (own_identifier || own_message)}, jsonencode(problem.message));
  end

  fprintf('{"id":%d%s}\n', request.id, reply);
  if is_octave
    fflush(stdout);
  end
end
