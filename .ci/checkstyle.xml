<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
	"https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
	<module name="FileTabCharacter"/>
	<module name="NewlineAtEndOfFile"/>
	<module name="LineLength"><property name="max" value="100"/></module>
	<module name="TreeWalker">
		<!-- Likely mistakes -->
		<module name="CovariantEquals"/>
		<module name="DefaultComesLast"/>
		<module name="EmptyCatchBlock"/>
		<module name="EmptyStatement"/>
		<module name="EqualsHashCode"/>
		<module name="FallThrough"/>
		<module name="MissingSwitchDefault"/>
		<module name="ModifiedControlVariable"/>
		<module name="NoFinalizer"/>
		<module name="SimplifyBooleanExpression"/>
		<module name="SimplifyBooleanReturn"/>
		<module name="StringLiteralEquality"/>
		<!-- Imports -->
		<module name="AvoidStarImport"/>
		<module name="IllegalImport"/>
		<module name="RedundantImport"/>
		<module name="UnusedImports"/>
		<!-- Names -->
		<module name="ConstantName"/>
		<module name="LocalVariableName"/>
		<module name="MemberName"/>
		<module name="MethodName"/>
		<module name="ParameterName"/>
		<module name="TypeName"/>
		<!-- Layout -->
		<module name="Indentation"/>
		<module name="LeftCurly"/>
		<module name="ModifierOrder"/>
		<module name="NeedBraces"/>
		<module name="OneStatementPerLine"/>
		<module name="OperatorWrap"/>
		<module name="RedundantModifier"/>
		<module name="RightCurly"/>
		<module name="WhitespaceAround"/>
	</module>
</module>
